import cv2
import numpy as np
import pytest
from PIL import Image
from support import BLANK, encoded, exif_with

import tongueseg
from tongueseg import MeasureError


def test_a_photo_a_result_and_a_mask_give_the_same_figures(drawing):
    result = tongueseg.segment(drawing)
    expected = tongueseg.measure(drawing, result.mask)
    assert tongueseg.measure(drawing) == expected
    assert tongueseg.measure(result) == expected
    assert tongueseg.measure(tongueseg.from_mask(drawing, result.mask)) == expected
    with pytest.raises(MeasureError, match="no tongue"):
        tongueseg.measure(BLANK)


def test_every_kind_of_mask_is_read_alike(drawing, truth):
    for mask in (
        truth * 1,
        truth * 255.0,
        truth * np.uint16(65535),
        truth[..., None] * np.float16(0.9),
        Image.fromarray(truth),
        encoded(truth, "PNG"),
    ):
        assert np.array_equal(tongueseg.from_mask(drawing, mask).mask, truth)
    assert not tongueseg.from_mask(drawing, truth & False)


def test_what_cannot_be_a_tongues_mask_is_refused(drawing, truth):
    classes = truth * 2
    classes[:100] = 1
    for mask, cause in (
        (~truth, "inverted"),
        (drawing, "shades of a photo"),
        (classes, "classes"),
        (classes.astype(np.uint8), "classes"),
        (truth * 9.0 - 4, "logits"),
        (truth[::2, ::2], "384x288"),
        (truth[None, None], "height x width"),
    ):
        with pytest.raises(MeasureError, match=cause):
            tongueseg.measure(drawing, mask)


@pytest.mark.parametrize("orientation", [2, 3, 4, 6])
def test_a_result_from_a_differently_oriented_file_is_refused(drawing, orientation):
    pixels = np.roll(drawing, 20, axis=1)
    result = tongueseg.segment(encoded(pixels, "JPEG", exif=exif_with(orientation)))
    with pytest.raises(MeasureError, match="the result is for"):
        tongueseg.measure(pixels, result)


def test_a_result_fits_a_recoloured_copy(drawing):
    copy = encoded(cv2.convertScaleAbs(drawing, alpha=0.8, beta=9), "JPEG", quality=90)
    result = tongueseg.segment(drawing)
    assert tongueseg.measure(copy, result)["area_px"] == result.mask.sum()


def test_bgr_is_flagged_and_named(drawing, truth):
    assert not tongueseg.measure(drawing, truth)["implausible_colour"]
    with pytest.warns(UserWarning, match="BGR"):
        figures = tongueseg.measure(drawing[..., ::-1], truth)
    assert figures["implausible_colour"]
    assert figures["retake"]
