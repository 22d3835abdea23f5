"""How well one mask matches its label. Masks are bool, height x width."""

import math

import cv2
import numpy as np

from tongueseg.evaluation.surface import surface_scores
from tongueseg.geometry import Box, Mask, Pixels, box_around, frame_of, iou

BOUNDARY_WIDTH = 3  # the paper's theta
TOLERANCES = (3, 5, 7)  # its theta': a boundary may be 1, 2 or 3 pixels off
BAND = 0.02  # of the photo's diagonal, for Boundary IoU
SURFACE_TOLERANCE = 2.0  # pixels
METRICS = {
    "iou": "IoU, foreground",
    "iou_two_class": "IoU, two-class mean",
    "pa": "pixel accuracy",
    "f1": "F1",
    **{f"bf1_{tolerance}": f"boundary F1, window {tolerance}" for tolerance in TOLERANCES},
    "boundary_iou": "Boundary IoU",
    "surface_dice": "surface Dice",
    "hd95": "HD95, pixels",
    "assd": "ASSD, pixels",
}
DISTANCES = ("hd95", "assd")  # lower is better; the others run from 0 to 1


def score(
    predicted: Mask, truth: Mask, ignored: Mask | None = None, tolerance: float = SURFACE_TOLERANCE
) -> dict[str, float]:
    """Each of `METRICS`. Agreeing that something is absent is a perfect score."""
    frame = frame_of(truth)
    pixels, diagonal = frame.area, math.hypot(*frame.size)
    if ignored is not None:
        predicted, truth, pixels = predicted & ~ignored, truth & ~ignored, pixels - _count(ignored)
    boxes = [*filter(None, map(box_around, (predicted, truth)))] or [Box(0, 0, 1, 1)]
    (x0, y0, _, _), (_, _, x1, y1) = np.min(boxes, axis=0).tolist(), np.max(boxes, axis=0).tolist()
    window = Box(x0 - 1, y0 - 1, x1 + 1, y1 + 1).clipped(frame)
    predicted, truth = predicted[window.slices] != 0, truth[window.slices] != 0

    both, either = _count(predicted & truth), _count(predicted | truth)
    neither, wrong = pixels - either, either - both
    edges, band = (_boundary(predicted), _boundary(truth)), max(round(BAND * diagonal), 1)
    return {
        "iou": _share(both, either),
        "iou_two_class": (_share(both, either) + _share(neither, neither + wrong)) / 2,
        "pa": _share(pixels - wrong, pixels),
        "f1": _share(2 * both, both + either),
        **{f"bf1_{window}": _boundary_f1(*edges, window) for window in TOLERANCES},
        "boundary_iou": iou(_inner_band(predicted, band), _inner_band(truth, band)),
        **surface_scores(predicted, truth, tolerance, diagonal),
    }


def _inner_band(mask: Mask, width: int) -> Mask:
    # A sum over a square costs the same at any width, which an erosion does not.
    side = 2 * width + 1
    band: Mask = mask & (
        cv2.boxFilter(
            mask.view(np.uint8),
            cv2.CV_32S,
            (side, side),
            normalize=False,
            borderType=cv2.BORDER_CONSTANT,
        )
        < side**2
    )
    return band


def _boundary_f1(predicted: Mask, truth: Mask, window: int) -> float:
    precision = _share(_count(predicted & _spread(truth, window)), _count(predicted))
    recall = _share(_count(truth & _spread(predicted, window)), _count(truth))
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def _boundary(mask: Mask) -> Mask:
    """The tongue's pixels that touch the background. The frame's edge is no boundary."""
    return _spread(~mask, BOUNDARY_WIDTH) & mask


def _spread(mask: Mask, window: int) -> Mask:
    spread: Pixels = cv2.dilate(mask.view(np.uint8), np.ones((window, window), np.uint8))
    return spread.view(bool)


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 1.0
