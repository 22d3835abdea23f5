"""Correcting colours by a grey card or a chart in the photo."""

from typing import NamedTuple

import cv2
import numpy as np

from tongueseg.errors import MeasureError
from tongueseg.geometry import Box, Points
from tongueseg.measurement.colour import Colours, to_lab, to_linear
from tongueseg.measurement.settings import ColourChart, GreyCard
from tongueseg.photo import Photo

# The ColorChecker Classic's nominal sRGB values, row by row.
CHART = np.frombuffer(
    bytes.fromhex(
        "735244 c29682 627a9d 576c43 8580b1 67bdaa"
        "d67e2c 505ba6 c15a63 5e3c6c 9dbc40 e0a32e"
        "383d96 469449 af363c e7c71f bb5695 0885a1"
        "f3f3f2 c8c8c8 a0a0a0 7a7a79 555555 343434"
    ),
    np.uint8,
).reshape(1, 24, 3)
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
BURNT, DARK = 0.985, 0.01  # in linear light
LEAST_PATCHES = 12
WORST_FIT = 12  # ΔE: past it, what was pointed out is not the card


class Correction(NamedTuple):
    matrix: Points  # 3 x 3, in linear sRGB
    delta_e: float  # what remains on the card, as a mean

    def apply(self, linear: Colours) -> Colours:
        return cv2.transform(linear, self.matrix)


def correction_from(photo: Photo, reference: GreyCard | ColourChart) -> Correction:
    seen, wanted, matrix = (
        _by_card(photo, reference)
        if isinstance(reference, GreyCard)
        else _by_chart(photo, reference)
    )
    got, meant = to_lab(np.array([seen @ matrix.T, wanted], np.float32))
    if (delta_e := float(np.linalg.norm(got - meant, axis=1).mean())) > WORST_FIT:
        raise MeasureError(
            f"the colour reference is not where it was said to be: ΔE {delta_e:.0f} remains"
        )
    return Correction(matrix, delta_e)


def _by_card(photo: Photo, card: GreyCard) -> tuple[Points, Points, Points]:
    parts = _patch(photo, Box(*map(round, card.box)), 3)
    seen = parts.mean(axis=0)
    if parts.max() > BURNT or seen.min() < DARK:
        raise MeasureError("the grey card is burnt out or too dark to correct by")
    level = seen @ LUMINANCE
    if card.lightness is not None:
        neutral = np.array([[[card.lightness, 0, 0]]], np.float32)
        level = cv2.cvtColor(neutral, cv2.COLOR_Lab2LRGB).mean()
    return parts, np.full_like(parts, level), np.diag(level / seen)


def _by_chart(photo: Photo, chart: ColourChart) -> tuple[Points, Points, Points]:
    corners = np.array(chart.corners, np.float32).reshape(4, 2)
    placing = cv2.getPerspectiveTransform(np.array([[0, 0], [5, 0], [5, 3], [0, 3]], "f4"), corners)
    grid = np.array([[[column, row] for row in range(4) for column in range(6)]], np.float32)
    reach = max(round(float(np.linalg.norm(corners[1] - corners[0])) / 5 * 0.2), 1)
    centres = np.rint(cv2.perspectiveTransform(grid, placing)[0]).astype(int).tolist()
    boxes = (Box(x - reach, y - reach, x + reach, y + reach) for x, y in centres)
    seen = np.vstack([_patch(photo, box, 1) for box in boxes])
    usable = seen.max(axis=1) < BURNT
    if usable.sum() < LEAST_PATCHES:
        raise MeasureError("the colour chart is too burnt out to correct by")
    seen, wanted = seen[usable], to_linear(CHART)[0, usable]
    # The eye minds an error in a dark patch more.
    weights = (wanted @ LUMINANCE)[:, None] ** -0.5
    return seen, wanted, np.linalg.lstsq(seen * weights, wanted * weights)[0].T


def _patch(photo: Photo, box: Box, cells: int) -> Points:
    """The mean linear colour of each cell of a grid over the box."""
    if min(box.size) < 1 or box.clipped(photo.frame) != box:
        width, height = photo.frame.size
        raise MeasureError(f"the colour reference does not lie within the {width}x{height} photo")
    linear = to_linear(photo.view(box, (16 * cells,) * 2)[0])
    return cv2.resize(linear, (cells, cells), interpolation=cv2.INTER_AREA).reshape(-1, 3)
