"""The same tongue gives the same figures, and a spoilt photo is flagged."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageCms
from support import encoded

import tongueseg
from benchmarks.measurements import gaps, gaps_if
from benchmarks.variations import DEGRADATIONS, EQUIVALENTS
from tongueseg.datasets.dataset import find_samples

# ΔE, ΔE in the worst zone, % of area, % of a shape ratio, points of coating, % of texture contrast
TOLERANCES = [1, 1, 2, 2, 2, 10]


@pytest.fixture(scope="module")
def photos(data):
    samples = [s for name in ("biohit", "closeup") for s in find_samples(data / name / "train")[:3]]
    return [(*labelled, tongueseg.measure(*labelled)) for labelled in (s.read() for s in samples)]


@pytest.mark.parametrize("change", EQUIVALENTS)
def test_turning_mirroring_and_resizing_change_nothing(photos, change):
    assert (np.max([gaps_if(change, *photo) for photo in photos], axis=0) < TOLERANCES).all()


def test_display_p3_gives_the_same_colours(photos, formats):
    profile = Image.open(formats / "images/pizza-rgb8-displayp3.jpg").info["icc_profile"]
    for pixels, mask, figures in photos:
        srgb = ImageCms.createProfile("sRGB")
        wide = ImageCms.profileToProfile(Image.fromarray(pixels), srgb, BytesIO(profile))
        again = tongueseg.measure(encoded(wide, "TIFF", icc_profile=profile), mask)
        assert np.less(gaps(figures, again), TOLERANCES).all()
        assert gaps(figures, tongueseg.measure(np.asarray(wide), mask))[0] > 2


@pytest.mark.parametrize("flag", DEGRADATIONS)
def test_a_spoilt_photo_is_flagged(photos, flag):
    for pixels, mask, figures in photos:
        spoilt = tongueseg.measure(*DEGRADATIONS[flag](pixels, mask))
        assert (figures["retake"], spoilt[flag], spoilt["retake"]) == (False, True, True)
