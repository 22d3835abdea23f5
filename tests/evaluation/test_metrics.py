import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import cdist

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
    assert score(empty, empty) == dict.fromkeys(METRICS, 1)
    for pair in ((empty, square(5, 5)), (square(5, 5), empty)):
        assert [score(*pair)[name] for name in ("iou", "f1", "bf1_7")] == [0, 0, 0]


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
