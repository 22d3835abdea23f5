"""Size and shape, from the outline."""

import cv2
import numpy as np

from tongueseg.geometry import Points, iou
from tongueseg.measurement.outline import Tongue, directions, smoothed
from tongueseg.measurement.view import SIZE

BROAD_WAVES = 8  # those that go round the outline this often or less are its overall form

COLUMNS = {
    "area_px": "pixels of the mask, without specks",
    "length_px": "extent along the axis",
    "width_px": "extent across the axis",
    "area_mm2": "area in square millimetres; blank without a scale",
    "length_mm": "length in millimetres; blank without a scale",
    "width_mm": "width in millimetres; blank without a scale",
    "length_to_width": "length over width",
    "roundness": "4 pi area over the perimeter squared: 1 for a disc",
    "convexity": "area over that of the convex hull",
    "symmetry": "IoU of the outline with its mirror image about the axis",
    "waviness": "RMS of the outline's waves finer than 8 a round, over the square root of the area",
}


def shape_of(tongue: Tongue, angle: float, pixels_per_mm: float | None) -> dict[str, float]:
    """Sizes and ratios, about an axis `angle` degrees clockwise from upright."""
    width, length = (np.ptp(np.vstack(tongue.edges) @ directions(angle), axis=0) + 1).tolist()
    upright = _upright(tongue, angle)
    area = cv2.contourArea(upright)
    figures = {
        "area_px": tongue.area,
        "length_px": length,
        "width_px": width,
        "length_to_width": length / width,
        "roundness": 4 * np.pi * area / cv2.arcLength(upright, closed=True) ** 2,
        "convexity": area / cv2.contourArea(cv2.convexHull(upright)),
        "symmetry": symmetry_of(tongue, angle),
        "waviness": _waviness(upright) / SIZE,
    }
    if scale := pixels_per_mm:
        figures["area_mm2"] = tongue.area / scale**2
        figures |= {"length_mm": length / scale, "width_mm": width / scale}
    return figures


def _upright(tongue: Tongue, angle: float) -> Points:
    turned = (tongue.outline - tongue.centre) @ directions(angle)
    return np.asarray(turned * SIZE / tongue.size, np.float32)


def symmetry_of(tongue: Tongue, angle: float) -> float:
    """The IoU of the outline with its mirror image about the axis."""
    upright = _upright(tongue, angle)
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
