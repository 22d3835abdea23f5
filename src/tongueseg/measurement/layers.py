"""The parts of a measured tongue in the photo's own pixels: as outlines, and as masks."""

import cv2
import numpy as np

from tongueseg.geometry import Mask, Pixels, Points
from tongueseg.measurement.analysis import Analysis
from tongueseg.measurement.zones import ZONES

FINER = 3  # outlines are traced at this many times the view's size, which hides its pixels
MARK_RADIUS = 0.025  # of the tongue's size
ZONE_PALETTE = (  # none, then each of `ZONES`
    *[(0, 0, 0), (230, 80, 70), (240, 200, 70)],
    *[(150, 100, 200), (70, 170, 110), (70, 140, 220)],
)

Layers = dict[str, list[Points]]  # closed lines; one inside another is a hole


def zone_layers(analysis: Analysis) -> Layers:
    """The coating, what is unknown, and each zone."""
    parts = {"coating": analysis.surface.coating, "unknown": analysis.surface.unknown}
    parts |= {zone: analysis.zones == number for number, zone in enumerate(ZONES, 1)}
    return {name: _outlines(analysis, part) for name, part in parts.items()}


def sign_layers(analysis: Analysis) -> Layers:
    """The cracks, and a ring round each tooth mark. Empty if they could not be graded."""
    if not (signs := analysis.signs):
        return {}
    turns = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    ring = MARK_RADIUS * analysis.tongue.size * np.column_stack([np.cos(turns), np.sin(turns)])
    return {"cracks": signs.cracks, "tooth_marks": [mark + ring for mark in signs.tooth_marks]}


def zone_mask(analysis: Analysis) -> Pixels:
    """uint8, the photo's size: each pixel's place in `ZONES` from 1, or 0 outside the tongue."""
    zones, window = analysis.zones, analysis.view.window
    # The exact outline may reach a little past the view's.
    widened = np.where(zones > 0, zones, cv2.dilate(zones, np.ones((7, 7), np.uint8)))
    enlarged = cv2.resize(widened, window.size, interpolation=cv2.INTER_NEAREST_EXACT)
    return _within_tongue(analysis, np.maximum(enlarged, 1))


def coating_mask(analysis: Analysis) -> Mask:
    """bool, the photo's size."""
    enlarged = cv2.resize(analysis.surface.coating * np.uint8(255), analysis.view.window.size)
    return _within_tongue(analysis, (enlarged > 127).view(np.uint8)).view(bool)


def _within_tongue(analysis: Analysis, in_window: Pixels) -> Pixels:
    tongue, window = analysis.tongue, analysis.view.window
    whole = np.zeros(analysis.photo.frame.size[::-1], np.uint8)
    in_box = in_window[tongue.box.moved(-window.x0, -window.y0).slices]
    whole[tongue.box.slices] = in_box * tongue.inside
    return whole


def _outlines(analysis: Analysis, part: Mask) -> list[Points]:
    finer = cv2.resize(cv2.GaussianBlur(part * np.uint8(255), (3, 3), 0), None, fx=FINER, fy=FINER)
    found, _ = cv2.findContours(
        (finer > 127).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
    )
    lines = (cv2.approxPolyDP(contour, 0.8, closed=True)[:, 0] for contour in found)
    return [analysis.view.in_photo(line, enlarged=FINER) for line in lines if len(line) > 2]
