import json
import pickle
from io import BytesIO

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage
from support import BLANK, display_p3, encoded, iou, opened

import tongueseg
from tongueseg.geometry import Box, filled
from tongueseg.inference.regions import regions_in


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
    mask = filled(regions_in(logits, window)[0].trace(), window.size).view(bool)
    assert ndimage.label(mask, np.ones((3, 3)))[1] == 1
    assert np.array_equal(ndimage.binary_fill_holes(mask), mask)


def test_a_result_is_true_if_found_and_is_ready_for_json(result):
    nothing = tongueseg.segment(BLANK)
    assert result
    assert not nothing
    assert json.loads(json.dumps(result.to_dict()))["box"] == list(result.box)
    assert json.loads(json.dumps(nothing.to_dict()))["found"] is False


def test_the_probability_map_gives_the_mask(result):
    probabilities = result.probability_map
    assert 0 <= probabilities.min() < probabilities.max() <= 1
    assert iou(probabilities > 0.5, result.mask) > 0.99


def test_saving_goes_by_the_suffix(result, tmp_path):
    for name in ("new/mask.png", "overlay.jpg", "result.json"):
        result.save(tmp_path / name)
    result.save(tmp_path / "cutout.png", "cutout")
    assert np.array_equal(opened(tmp_path / "new/mask.png"), result.mask)
    assert np.array_equal(opened(tmp_path / "cutout.png"), result.cutout())
    assert opened(tmp_path / "overlay.jpg").shape == (576, 768, 3)
    assert json.loads((tmp_path / "result.json").read_text()) == result.to_dict()
    with pytest.raises(tongueseg.SettingError, match=r"use \.png"):
        result.save(tmp_path / "mask.jpg", "mask")


def test_a_display_p3_result_is_pickled_and_shown(drawing):
    result = tongueseg.segment(encoded(drawing, "JPEG", icc_profile=display_p3()))
    copy = pickle.loads(pickle.dumps(result))
    assert np.array_equal(copy.mask, result.mask)
    assert copy.cutout() == result.cutout()
    assert Image.open(BytesIO(copy._repr_png_())).size == (640, 480)
