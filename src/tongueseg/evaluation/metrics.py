"""How well one mask matches its label. Masks are bool, height x width."""

import cv2
import numpy as np

from tongueseg.geometry import Mask, Pixels

BOUNDARY_WIDTH = 3  # the paper's theta
TOLERANCES = (3, 5, 7)  # its theta': a boundary may be 1, 2 or 3 pixels off
METRICS = {
    "iou": "IoU, foreground",
    "iou_two_class": "IoU, two-class mean",
    "pa": "pixel accuracy",
    "f1": "F1",
    **{f"bf1_{tolerance}": f"boundary F1, window {tolerance}" for tolerance in TOLERANCES},
}


def score(predicted: Mask, truth: Mask) -> dict[str, float]:
    """Each of `METRICS`, from 0 to 1. Agreeing that something is absent scores 1."""
    both, either = _count(predicted & truth), _count(predicted | truth)
    neither, wrong = truth.size - either, either - both
    scores = {
        "iou": _share(both, either),
        "iou_two_class": (_share(both, either) + _share(neither, neither + wrong)) / 2,
        "pa": 1 - wrong / truth.size,
        "f1": _share(2 * both, both + either),
    }
    edges = _boundary(predicted), _boundary(truth)
    return scores | {f"bf1_{window}": _boundary_f1(*edges, window) for window in TOLERANCES}


def _boundary_f1(predicted: Mask, truth: Mask, window: int) -> float:
    precision = _share(_count(predicted & _spread(truth, window)), _count(predicted))
    recall = _share(_count(truth & _spread(predicted, window)), _count(truth))
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def _boundary(mask: Mask) -> Mask:
    """The tongue's pixels that touch the background. The frame's edge is no boundary."""
    return _spread(~mask, BOUNDARY_WIDTH) & mask


def _spread(mask: Mask, window: int) -> Mask:
    spread: Pixels = cv2.dilate(mask.astype(np.uint8), np.ones((window, window), np.uint8))
    return spread.view(bool)


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 1.0
