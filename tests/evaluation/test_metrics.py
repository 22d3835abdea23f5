import numpy as np
import pytest
from scipy import ndimage, stats
from scipy.spatial.distance import cdist

from tongueseg.evaluation.bootstrap import intervals
from tongueseg.evaluation.metrics import METRICS, score


def square(x, y, side=10):
    mask = np.zeros((40, 40), bool)
    mask[y : y + side, x : x + side] = True
    return mask


def test_squares_two_pixels_apart():
    scores = score(square(12, 10), square(10, 10))
    assert scores["iou"] == pytest.approx(80 / 120)
    assert scores["iou_two_class"] == pytest.approx((80 / 120 + 1480 / 1520) / 2)
    assert scores["pa"] == pytest.approx(1560 / 1600)
    assert scores["f1"] == pytest.approx(0.8)
    assert scores["bf1_3"] == pytest.approx(20 / 36)
    assert scores["bf1_5"] == 1


def test_empty_masks():
    empty = square(0, 0, 0)
    assert score(empty, empty) == dict.fromkeys(METRICS, 1) | {"hd95": 0, "assd": 0}
    for pair in ((empty, square(5, 5)), (square(5, 5), empty)):
        assert [score(*pair)[name] for name in ("iou", "f1", "bf1_7")] == [0, 0, 0]
        assert score(*pair)["boundary_iou"] == score(*pair)["surface_dice"] == 0
        assert score(*pair)["hd95"] == score(*pair)["assd"] == pytest.approx(40 * 2**0.5)


def test_ignored_pixels_count_for_nothing():
    ignored = square(7, 7, 16) & ~square(10, 10)
    assert score(square(8, 8, 14), square(10, 10), ignored) == score(*[square(10, 10)] * 2)
    assert score(square(0, 0, 0), square(10, 10), ignored)["pa"] == 1 - 100 / (1600 - 156)


def blobs(seed, shape=(90, 120)):
    noise = np.random.default_rng(seed).normal(size=(2, *shape))
    return ndimage.gaussian_filter(noise, (0.6, 6, 6)) > 0.02


@pytest.mark.parametrize("seed", range(10))
def test_surface_distances_agree_with_scipys_distance_transform(seed):
    masks = blobs(seed)
    a, b = (mask & ~ndimage.binary_erosion(mask) for mask in masks)
    each_way = ndimage.distance_transform_edt(~b)[a], ndimage.distance_transform_edt(~a)[b]
    pooled, ours = np.concatenate(each_way), score(*masks, tolerance=3)
    assert ours["hd95"] == pytest.approx(max(np.percentile(d, 95) for d in each_way), rel=1e-5)
    assert ours["assd"] == pytest.approx(pooled.mean(), rel=1e-5)
    assert ours["surface_dice"] == pytest.approx((pooled <= 3).mean())


@pytest.mark.parametrize("seed", range(5))
def test_boundary_iou_agrees_with_repeated_erosion(seed):
    masks = blobs(seed)
    a, b = (m & ~ndimage.binary_erosion(m, np.ones((3, 3)), iterations=3) for m in masks)
    assert score(*masks)["boundary_iou"] == pytest.approx((a & b).sum() / (a | b).sum())


def test_intervals_agree_with_scipy_and_widen_for_repeated_patients():
    values = np.random.default_rng(0).beta(30, 2, 60)
    expected = stats.bootstrap([values], np.mean, method="percentile", rng=0).confidence_interval
    (alone,) = intervals(values[:, None], [str(n) for n in range(60)])
    assert alone == pytest.approx(list(expected), abs=1e-3)
    (repeated,) = intervals(np.tile(values, 4)[:, None], [str(n % 60) for n in range(240)])
    assert repeated == pytest.approx(alone)
    assert intervals([[1.0]], ["a"]) == [None]


@pytest.mark.parametrize("seed", range(10))
def test_boundary_f1_agrees_with_distances_between_points(seed):
    rng = np.random.default_rng(seed)
    masks = [ndimage.gaussian_filter(rng.normal(size=(40, 50)), 4) > 0 for _ in range(2)]
    edges = [m & ~ndimage.binary_erosion(m, np.ones((3, 3)), border_value=1) for m in masks]
    distances = cdist(*map(np.argwhere, edges), "chebyshev")
    for window in (3, 5, 7):
        precision, recall = ((distances.min(axis) <= window // 2).mean() for axis in (1, 0))
        expected = 2 * precision * recall / (precision + recall)
        assert score(*masks)[f"bf1_{window}"] == pytest.approx(expected)
