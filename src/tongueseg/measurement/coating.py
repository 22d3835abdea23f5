"""Coating and body, told apart by how red they are. Shadow and gloss are neither."""

from typing import NamedTuple

import cv2
import numpy as np

from tongueseg.geometry import Mask, Pixels
from tongueseg.measurement.colour import Colours
from tongueseg.measurement.outline import directions
from tongueseg.measurement.zones import ZONE_TITLES

SMOOTHING = 1.5  # pixels of the view
YELLOWNESS = 0.5  # of b*, taken off a*: yellow and brown coats are not red, however strong
# The threshold of redness on a tongue whose reddest tenth has `USUAL_BODY`. It follows that tenth
# only in part, so that an even coat is still a coat and an even bare tongue is still bare.
THRESHOLD, USUAL_BODY, RELATIVE = 0.155, 0.28, 0.3
SHADOW = 0.6  # of the lit tongue's lightness
DARK_COAT_A = 9  # a dark area with a lower a* than this has lost its red, not just its light
ROOT_DEPTH = 0.2  # of the length: there, the mouth's shadow looks like a dark coat
GLOSS_WIDTH, GLOSS_SHARE = 9, 0.3  # where glints lie this densely, a sheen pales the rest

COLUMNS = {
    "coating_share": "the coating's share of the tongue that is neither in shadow nor glossy",
    "unknown_share": "share of the tongue in shadow or gloss: neither coating nor body",
    **{f"{zone}_coating_share": f"{title}: likewise" for zone, title in ZONE_TITLES.items()},
}


class Surface(NamedTuple):
    """Three masks of a view that together make up the tongue."""

    coating: Mask
    body: Mask
    unknown: Mask


def surface_of(lab: Colours, mask: Mask, usable: Mask, highlights: Mask, angle: float) -> Surface:
    """`usable` is the mask without its edge and its highlights; `angle` is the axis's."""
    lightness, red, yellow = _smoothed(lab, usable)
    # Over lightness, so that it stays the same in dimmer light.
    redness = (red - YELLOWNESS * np.maximum(yellow, 0)) / (lightness + 16)
    dark = lightness < SHADOW * _percentile(lightness, usable, 75)
    reddest = max(_percentile(redness, usable & ~dark, 90), 0.05)
    pale = redness < THRESHOLD * (reddest / USUAL_BODY) ** RELATIVE
    dark_coat = dark & (pale | (red < DARK_COAT_A)) & ~_mouth_shadow(mask, dark, angle)
    glints = cv2.blur(highlights.astype(np.float32), (GLOSS_WIDTH,) * 2)
    unknown = mask & ((dark & ~dark_coat) | (glints > GLOSS_SHARE))
    coating = mask & ~unknown & (pale | dark_coat)
    return Surface(coating, mask & ~unknown & ~coating, unknown)


def coating_figures(surface: Surface, zones: dict[str, Mask]) -> dict[str, float | None]:
    """Each of `COLUMNS`. A share is None where nothing of its part can be seen."""
    known = surface.coating | surface.body

    def share(part: Mask, whole: Mask) -> float | None:
        count = np.count_nonzero(whole)
        return float(np.count_nonzero(part & whole) / count) if count else None

    return {
        "coating_share": share(surface.coating, known),
        "unknown_share": share(surface.unknown, known | surface.unknown),
        **{f"{name}_coating_share": share(surface.coating, known & z) for name, z in zones.items()},
    }


def _smoothed(lab: Colours, usable: Mask) -> list[Pixels]:
    """The edge and the highlights take the colour of the usable pixels around them."""
    weighted = cv2.merge([*cv2.split(lab), np.ones(usable.shape, np.float32)])
    usual = cv2.mean(weighted, usable.view(np.uint8))
    weighted = cv2.copyTo(weighted, usable.view(np.uint8))
    near, far = cv2.GaussianBlur(weighted, (0, 0), SMOOTHING), cv2.blur(weighted, (15, 15))
    *sums, weights = cv2.split(cv2.scaleAdd(far, 1e-2, near))
    return [
        (total + 1e-6 * mean) / (weights + 1e-6) for total, mean in zip(sums, usual, strict=False)
    ]


def _percentile(values: Pixels, where: Mask, percent: float) -> float:
    chosen = values[where][::3]
    return float(np.percentile(chosen, percent)) if chosen.size else 0


def _mouth_shadow(mask: Mask, dark: Mask, angle: float) -> Mask:
    """The dark pixels that are near the root's end, or along the tongue's edge."""
    if not (dark & mask).any():
        return dark
    rows, columns = np.ogrid[: len(mask), : mask.shape[1]]
    sideways, down = directions(angle)[:, 1].astype(np.float32)
    along = columns * sideways + rows * down
    root, tip = cv2.minMaxLoc(along, mask.view(np.uint8))[:2]
    rim = cv2.erode(mask.view(np.uint8), np.ones((19, 19), np.uint8)) == 0
    shadow: Mask = dark & (rim | (along < root + ROOT_DEPTH * (tip - root)))
    return shadow
