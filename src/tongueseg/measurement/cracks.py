"""Where the cracks are: dark lines, in the places where the network sees cracks. An estimate."""

import math

import cv2
import numpy as np

from tongueseg.geometry import Points, frame_of
from tongueseg.measurement.signs_model import Reading

WIDEST = 9  # pixels of the crop
MIN_DEPTH = 0.045  # how much darker than its banks a line is, times the network's probability
MIN_LENGTH = 10  # pixels of the crop: a papilla's shadow is shorter
EDGE = 15  # pixels of the crop: the tongue's own edge is a dark line too

COLUMNS = {
    "crack_length_px": "estimate: the cracks' total length",
    "crack_length_ratio": "estimate: that, over the tongue's length",
    "crack_share": "estimate: the cracks' share of the tongue's area",
}


def find_cracks(reading: Reading) -> list[Points]:
    """Each crack's outline, in the reading's crop. There is none if the grade is "none"."""
    if round(reading.scores[0]) == 0:
        return []
    green = cv2.GaussianBlur(cv2.extractChannel(reading.crop, 1), (0, 0), 1)
    banks = cv2.morphologyEx(green, cv2.MORPH_CLOSE, np.ones((WIDEST, WIDEST), np.uint8))
    # Glints would make a crack of every gap between them.
    banks = np.minimum(banks, cv2.add(cv2.blur(green, (21, 21)), (6,)))
    depth = 1 - green / (banks + np.float32(1e-3))
    likely = reading.maps[0] / max(float(reading.maps[0].max()), 1e-6)
    lines = depth * np.minimum(2 * cv2.resize(likely, frame_of(green).size), 1) > MIN_DEPTH
    inner = cv2.erode(reading.mask, np.ones((EDGE, EDGE), np.uint8)) > 0
    found, _ = cv2.findContours(
        (lines & inner).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE
    )
    return [c[:, 0] for c in found if len(c) >= 2 * MIN_LENGTH and _is_line(c)]


def _is_line(contour: Points) -> bool:
    return math.hypot(*cv2.boundingRect(contour)[2:]) >= MIN_LENGTH * 1.2


def crack_figures(cracks: list[Points], length: float, area: float) -> dict[str, float]:
    """From outlines in the photo, and the tongue's length and area there."""
    outlines = [crack.astype(np.float32) for crack in cracks]
    # A thin line's outline runs up one side of it and down the other.
    total = sum(cv2.arcLength(outline, closed=True) for outline in outlines) / 2
    covered = sum(map(cv2.contourArea, outlines))
    return {
        "crack_length_px": total,
        "crack_length_ratio": total / length,
        "crack_share": covered / area,
    }
