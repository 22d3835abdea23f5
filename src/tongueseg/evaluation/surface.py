"""Distances between two masks' edges, as MONAI defines them."""

import cv2
import numpy as np

from tongueseg.geometry import Mask

CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def surface_scores(
    predicted: Mask, truth: Mask, tolerance: float, worst: float
) -> dict[str, float]:
    """If only one mask is empty, there is nothing to measure to, and the distances are `worst`."""
    if not (predicted.any() and truth.any()):
        agree = predicted.any() == truth.any()
        distance = 0.0 if agree else worst
        return {"surface_dice": float(agree), "hd95": distance, "assd": distance}
    edges = _edge(predicted), _edge(truth)
    each_way = [
        cv2.distanceTransform((~to).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[start]
        for start, to in (edges, edges[::-1])
    ]
    pooled = np.concatenate(each_way).astype(np.float64)
    return {
        "surface_dice": float((pooled <= tolerance + 1e-4).mean()),
        "hd95": max(float(np.percentile(distances, 95)) for distances in each_way),
        "assd": float(pooled.mean()),
    }


def _edge(mask: Mask) -> Mask:
    inside = cv2.erode(mask.astype(np.uint8), CROSS, borderValue=(0,))
    edge: Mask = mask & (inside == 0)
    return edge
