"""Size and shape, from the outline."""

import cv2
import numpy as np

from tongueseg.geometry import Points, iou
from tongueseg.measurement.axis import directions
from tongueseg.measurement.outline import Tongue, smoothed
from tongueseg.measurement.view import SIZE

BROAD_WAVES = 8  # those that go round the outline this often or less are its overall form


def shape_of(tongue: Tongue, angle: float) -> dict[str, float]:
    """Sizes in pixels, and ratios, about an axis `angle` degrees clockwise from upright."""
    turn = directions(angle)
    width, length = (np.ptp(np.vstack(tongue.edges) @ turn, axis=0) + 1).tolist()
    upright = ((tongue.outline - tongue.centre) @ turn * SIZE / tongue.size).astype(np.float32)
    area = cv2.contourArea(upright)
    return {
        "area_px": tongue.area,
        "length_px": length,
        "width_px": width,
        "length_to_width": length / width,
        "roundness": 4 * np.pi * area / cv2.arcLength(upright, closed=True) ** 2,
        "convexity": area / cv2.contourArea(cv2.convexHull(upright)),
        "symmetry": _symmetry(upright),
        "waviness": _waviness(upright) / SIZE,
    }


def _symmetry(upright: Points) -> float:
    reach = np.ceil(np.abs(upright).max(axis=0))
    scale = min(2, 2 * SIZE / reach.max())
    corners = np.rint((upright + reach) * scale).astype(np.int32)
    canvas = np.zeros(np.rint(2 * scale * reach[::-1]).astype(int) + 1, np.uint8)
    painted = cv2.fillPoly(canvas, [corners], (1,)).view(bool)
    return iou(painted, painted[:, ::-1])


def _waviness(upright: Points) -> float:
    """The root mean square of how far the outline strays from its overall form."""
    waves = np.fft.rfft(smoothed(upright, 1), axis=0)
    waves[: BROAD_WAVES + 1] = 0
    return float(np.sqrt((np.fft.irfft(waves, axis=0) ** 2).sum(axis=1).mean()))
