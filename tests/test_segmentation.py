from io import BytesIO

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage
from support import BLANK, iou

import tongueseg
from tongueseg.geometry import Box
from tongueseg.regions import Region, filled, outlines


@pytest.fixture(scope="module")
def result(drawing):
    return tongueseg.segment(drawing)


def test_the_polygon_draws_the_mask(result):
    (polygon,) = result.polygons
    drawn = Image.new("1", result.size)
    ImageDraw.Draw(drawn).polygon(polygon.ravel().tolist(), fill=1, outline=1)
    assert iou(np.asarray(drawn), result.mask) > 0.99


def test_the_cutout_has_a_soft_edge_and_hides_nothing(result, drawing):
    rgba = np.asarray(result.cutout())
    alpha = rgba[..., 3]
    assert iou(alpha > 127, result.mask) > 0.995
    assert len(np.unique(alpha)) > 20
    assert not rgba[alpha == 0].any()
    assert not alpha[~ndimage.binary_dilation(result.mask, iterations=6)].any()
    assert np.array_equal(rgba[alpha > 0, :3], drawing[alpha > 0])


def test_the_crop_is_the_box(result, drawing):
    x0, y0, x1, y1 = result.box
    assert np.array_equal(result.crop(), drawing[y0:y1, x0:x1])


def test_the_overlay_changes_only_the_edge(result, drawing):
    changed = (np.asarray(result.overlay()) != drawing).any(axis=2)
    edge = result.mask ^ ndimage.binary_erosion(result.mask)
    assert changed[edge].all()
    assert ndimage.distance_transform_edt(~edge)[changed].max() < 5


def test_reusing_the_callers_buffer_changes_nothing(result, drawing):
    frame = drawing.copy()
    later = tongueseg.segment(frame)
    frame[:] = 0
    assert later.cutout() == result.cutout()


def test_outputs_without_a_tongue():
    result = tongueseg.segment(BLANK)
    assert result.crop() is None
    assert not np.asarray(result.cutout()).any()
    assert np.array_equal(result.overlay(), BLANK)


def test_shows_itself_in_a_notebook(result):
    assert Image.open(BytesIO(result._repr_png_())).size == (640, 480)
    assert Image.open(BytesIO(tongueseg.segment(BLANK)._repr_png_())).size == (320, 240)
    assert "found=True" in repr(result)


def test_the_edge_is_smooth_at_12_megapixels(drawing):
    mask = tongueseg.segment(cv2.resize(drawing, (4000, 3000))).mask
    rounded = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 6) > 0.5
    # Steps as large as the network's pixels would be worn off all along the edge.
    perimeter = (mask ^ ndimage.binary_erosion(mask)).sum()
    assert (mask ^ rounded).sum() < 0.25 * perimeter


@pytest.mark.parametrize("seed", range(40))
def test_any_logits_render_as_one_region_without_holes(seed):
    rng = np.random.default_rng(seed)
    logits = ndimage.gaussian_filter(rng.normal(0.5, 30, (64, 64)), rng.uniform(0.5, 4))
    logits = logits.astype(np.float32)
    window = Box(0, 0, *rng.integers(12, 400, 2).tolist())
    mask = filled(Region(logits, outlines(logits)[0], window).trace(), window.size[::-1]).view(bool)
    assert ndimage.label(mask, np.ones((3, 3)))[1] == 1
    assert np.array_equal(ndimage.binary_fill_holes(mask), mask)
