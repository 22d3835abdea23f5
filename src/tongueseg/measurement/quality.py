"""Whether a photo should be taken again rather than measured."""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np

from tongueseg.geometry import Box, Mask, Pixels
from tongueseg.measurement.outline import Tongue
from tongueseg.measurement.view import View

CLIPPED = 252  # in any channel
# A mouth in white light, as logs of linear light: red over blue, and green over both.
USUAL_COLOUR, USUAL_REACH = (0.75, -0.25), (0.85, 0.4)


class Limit(NamedTuple):
    """A flag is set where a column is past this value."""

    column: str
    value: float
    is_minimum: bool


FLAGS = {
    "blurred": Limit("sharpness", 0.5, True),
    "underexposed": Limit("exposure_L", 30, True),
    "overexposed": Limit("clipped_share", 0.15, False),
    "glare": Limit("highlight_share", 0.05, False),
    "too_small": Limit("area_px", 100**2, True),
    "cut_off": Limit("cut_off_share", 0.05, False),
    "implausible_colour": Limit("red_ratio", 0.9, True),
    "colour_cast": Limit("cast_strength", 1, False),
    "inside_mouth": Limit("inside_mouth_score", 0.3, False),
    "side_view": Limit("side_view_score", 0.5, False),
}
ALL_FLAGS = (*FLAGS, "chart_missing")
COLUMNS = {
    "retake": "whether any of the quality flags is set",
    **{
        flag: f"whether {column} is {'under' if is_minimum else 'over'} {value:g}"
        for flag, (column, value, is_minimum) in FLAGS.items()
    },
    "chart_missing": "whether a chart was looked for and not found: the colours are uncorrected",
    "sharpness": "fine detail over coarser detail, in the tongue's lightness",
    "exposure_L": "the tongue's mean lightness with its highlights, before any correction",
    "clipped_share": "share of the tongue where a channel is at its limit",
    "highlight_share": "share of the tongue left out as highlights",
    "cut_off_share": "share of the outline that lies on the photo's edge",
    "red_ratio": "mean red over the larger of green and blue, uncorrected; low if read as BGR",
    "cast_strength": "how far the mouth's mean colour is from the usual, after any correction",
    "inside_mouth_score": "0 to 1: how much the tongue seems to lie behind the lower lip",
    "side_view_score": "0 to 1: how much the tongue seems to be seen from the side",
}
WARNINGS = {  # for the flags that make every colour figure doubtful
    "implausible_colour": (
        "no tongue has this colour: the light is strongly tinted, or the channels are in OpenCV's "
        "order, BGR, where RGB is needed"
    ),
    "chart_missing": "no colour chart was found, so the colours are not corrected",
}


def quality_of(
    tongue: Tongue, frame: Box, view: View, lightness: Pixels, inner: Mask, highlights: Mask
) -> dict[str, float]:
    """`lightness` is the photo's own, before any correction."""
    inside, count = inner.view(np.uint8), np.count_nonzero(inner)
    red, green, blue, _ = cv2.mean(view.pixels, inside)
    unclipped = cv2.inRange(view.pixels, (0,) * 3, (CLIPPED - 1,) * 3)
    x, y = tongue.edges[0].T
    on_frame = (x <= 0) | (y <= 0) | (x >= frame.x1 - 1) | (y >= frame.y1 - 1)
    return {
        "sharpness": sharpness(lightness, view.mask),
        "red_ratio": (red + 1) / (max(green, blue) + 1),
        "exposure_L": cv2.mean(lightness, inside)[0],
        "clipped_share": 1 - cv2.mean(unclipped, inside)[0] / 255,
        "highlight_share": np.count_nonzero(highlights & inner) / count,
        "cut_off_share": float(on_frame.mean()),
    }


def sharpness(lightness: Pixels, mask: Mask) -> float:
    """Fine detail over coarser detail, in a `View`'s CIELAB lightness, within its mask."""
    soft, softer, softest = (cv2.GaussianBlur(lightness, (0, 0), s) for s in (0.6, 1.2, 2.4))
    fine, coarse = (
        cv2.mean(cv2.absdiff(*pair), mask.view(np.uint8))[0]
        for pair in ((soft, softer), (softer, softest))
    )
    return fine / (coarse + 1e-3)


def cast_strength(linear: Pixels) -> float:
    """From a `View` in linear light. At 1, its mean colour leaves the range of white light."""
    red, green, blue = np.log(np.add(cv2.mean(linear)[:3], 1e-3))
    colour = np.array([red - blue, green - (red + blue) / 2])
    return float(np.hypot(*(colour - USUAL_COLOUR) / USUAL_REACH))


def flags_for(figures: Mapping[str, float]) -> dict[str, bool]:
    """Whether each of `FLAGS` is set."""
    return {
        flag: figures[column] < value if is_minimum else figures[column] > value
        for flag, (column, value, is_minimum) in FLAGS.items()
    }
