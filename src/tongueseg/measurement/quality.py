"""Whether a photo should be taken again rather than measured."""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np

from tongueseg.geometry import Box, Mask, Pixels
from tongueseg.measurement.outline import Tongue
from tongueseg.measurement.view import View

CLIPPED = 252  # in any channel


class Limit(NamedTuple):
    """A flag is set where a column is past this value."""

    column: str
    value: float
    is_minimum: bool


FLAGS = {
    "blurred": Limit("sharpness", 0.44, True),
    "underexposed": Limit("exposure_L", 30, True),
    "overexposed": Limit("clipped_share", 0.15, False),
    "glare": Limit("highlight_share", 0.05, False),
    "too_small": Limit("area_px", 100**2, True),
    "cut_off": Limit("cut_off_share", 0.05, False),
    "implausible_colour": Limit("red_ratio", 0.9, True),
}
IMPLAUSIBLE_COLOUR = (
    "no tongue has this colour: the light is strongly tinted, or the channels are in OpenCV's "
    "order, BGR, where RGB is needed"
)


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


def flags_for(figures: Mapping[str, float]) -> dict[str, bool]:
    """Whether each of `FLAGS` is set."""
    return {
        flag: figures[column] < value if is_minimum else figures[column] > value
        for flag, (column, value, is_minimum) in FLAGS.items()
    }
