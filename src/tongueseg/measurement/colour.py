"""CIELAB under D65, and which of the tongue's pixels show its own colour."""

import cv2
import numpy as np

from tongueseg.geometry import Mask, Pixels
from tongueseg.io.photo.colour_spaces import linear_levels
from tongueseg.measurement.view import View
from tongueseg.measurement.zones import ZONE_TITLES

Colours = Pixels  # float32, height x width x 3
EDGE = 3  # pixels of the view that mix with the surroundings
GLINT_WIDTH, GLINT_RISE = 9, 10  # a spot this small and this much lighter is a highlight
BURNT = 240  # in every channel
STATISTICS = {
    "L": "mean CIELAB lightness",
    "a": "mean a*: green to red",
    "b": "mean b*: blue to yellow",
    "L_sd": "standard deviation of lightness",
    "a_sd": "standard deviation of a*",
    "b_sd": "standard deviation of b*",
    "chroma": "CIELAB chroma of the mean colour",
    "hue": "CIELAB hue angle of the mean colour, in degrees from -180 to 180: red is near 0",
    "hue_sd": "circular standard deviation of hue, in degrees, weighted by chroma",
    "red": "sRGB red of the mean colour, 0 to 255",
    "green": "sRGB green of the mean colour",
    "blue": "sRGB blue of the mean colour",
}
PARTS = {"tongue": "whole tongue", **ZONE_TITLES, "body": "body", "coating": "coating"}
COLUMNS = {
    f"{part}_{name}": f"{title}: {meaning}"
    for part, title in PARTS.items()
    for name, meaning in STATISTICS.items()
}

# OpenCV's direct conversion goes through a coarse table, so the sRGB curve is undone here.
_LINEAR = linear_levels()


def to_linear(pixels: Pixels) -> Colours:
    """From uint8 sRGB to linear light, 0 to 1."""
    return cv2.LUT(pixels, _LINEAR)


def to_lab(linear: Colours) -> Colours:
    """From linear sRGB to CIELAB: L* 0 to 100, and a* and b* around 0."""
    return cv2.cvtColor(linear, cv2.COLOR_LRGB2Lab)


def inner(mask: Mask) -> Mask:
    """The mask without its edge, unless nothing would remain."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * EDGE + 1,) * 2)
    eroded: Mask = cv2.erode(mask.view(np.uint8), disc).view(bool)
    return eroded if eroded.any() else mask


def highlights(view: View, lightness: Pixels) -> Mask:
    """Burnt-out areas and small glints."""
    usual = cv2.medianBlur(cv2.convertScaleAbs(lightness, alpha=2), GLINT_WIDTH)
    glints: Mask = 2 * (lightness - GLINT_RISE) > usual
    return glints | (cv2.inRange(view.pixels, (BURNT,) * 3, (255,) * 3) > 0)


def colour_figures(lab: Colours, parts: dict[str, Mask], usable: Mask) -> dict[str, float | None]:
    """Each of `COLUMNS`, from a mask for each of `PARTS`."""
    chroma = cv2.magnitude(*cv2.split(lab)[1:])
    return {
        f"{part}_{name}": value
        for part, where in parts.items()
        for name, value in _statistics(lab, chroma, where & usable).items()
    }


def _statistics(lab: Colours, chroma: Pixels, where: Mask) -> dict[str, float | None]:
    """Each of `STATISTICS`; None if there is no pixel."""
    if not where.any():
        return dict.fromkeys(STATISTICS)
    mean, spread = (v.ravel().tolist() for v in cv2.meanStdDev(lab, mask=where.view(np.uint8)))
    strength = float(np.hypot(mean[1], mean[2]))
    focus = np.clip(strength / (cv2.mean(chroma, where.view(np.uint8))[0] + 1e-9), 1e-6, 1)
    hue = np.degrees([np.arctan2(mean[2], mean[1]), np.sqrt(-2 * np.log(focus))]).tolist()
    srgb = 255 * cv2.cvtColor(np.array([[mean]], np.float32), cv2.COLOR_Lab2RGB).ravel()
    return dict(zip(STATISTICS, [*mean, *spread, strength, *hue, *srgb.tolist()], strict=True))
