"""Distances between two masks' edges, as MONAI defines them."""

import cv2
import numpy as np

from tongueseg.geometry import Mask, Points

CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
EXACT_TREE: dict[str, bool | int | float | str] = {"algorithm": 4}  # FLANN's single k-d tree


def surface_scores(
    predicted: Mask, truth: Mask, tolerance: float, worst: float
) -> dict[str, float]:
    """If only one mask is empty, there is nothing to measure to, and the distances are `worst`."""
    if not (predicted.any() and truth.any()):
        agree = predicted.any() == truth.any()
        distance = 0.0 if agree else worst
        return {"surface_dice": float(agree), "hd95": distance, "assd": distance}
    edges = _edge(predicted), _edge(truth)
    each_way = _distances(*edges), _distances(*edges[::-1])
    pooled = np.concatenate(each_way).astype(np.float64)
    return {
        "surface_dice": float((pooled <= tolerance + 1e-4).mean()),
        "hd95": max(float(np.percentile(distances, 95)) for distances in each_way),
        "assd": float(pooled.mean()),
    }


def _edge(mask: Mask) -> Points:
    pixels = mask.view(np.uint8)
    edge = cv2.subtract(pixels, cv2.erode(pixels, CROSS, borderValue=(0,)))
    return cv2.findNonZero(edge).reshape(-1, 2).astype(np.float32)


def _distances(points: Points, others: Points) -> Points:
    """From each point to the nearest of the others. A distance transform is far slower."""
    _, squares = cv2.flann.Index(others, EXACT_TREE).knnSearch(points, 1, params={"checks": -1})
    return np.asarray(np.sqrt(squares[:, 0]))
