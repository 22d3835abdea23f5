"""Correcting colours by a grey card or a chart in the photo."""

from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np

from tongueseg.errors import MeasureError
from tongueseg.geometry import Box, Matrix, Points
from tongueseg.io.photo import Photo
from tongueseg.io.photo.colour_spaces import linear_srgb_of_lab_d50
from tongueseg.measurement.chart_finding import chart_placings
from tongueseg.measurement.colour import Colours, to_lab, to_linear
from tongueseg.measurement.settings import ColourChart, GreyCard

# The ColorChecker Classic, row by row: X-Rite's CIELAB under D50, for charts since November 2014.
CHART_LAB = np.array([
    (37.54, 14.37, 14.92), (64.66, 19.27, 17.5), (49.32, -3.82, -22.54),
    (43.46, -12.74, 22.72), (54.94, 9.61, -24.79), (70.48, -32.26, -0.37),
    (62.73, 35.83, 56.5), (39.43, 10.75, -45.17), (50.57, 48.64, 16.67),
    (30.1, 22.54, -20.87), (71.77, -24.13, 58.19), (71.51, 18.24, 67.37),
    (28.37, 15.42, -49.8), (54.38, -39.72, 32.27), (42.43, 51.05, 28.62),
    (81.8, 2.67, 80.41), (50.63, 51.28, -14.12), (49.57, -29.71, -28.32),
    (95.19, -1.03, 2.93), (81.29, -0.57, 0.44), (66.89, -0.75, -0.06),
    (50.76, -0.13, 0.14), (35.63, -0.46, -0.48), (20.64, 0.07, -0.46),
])  # fmt: skip
# In linear sRGB. Its cyan lies outside, and is clipped as a photo's would be.
CHART = linear_srgb_of_lab_d50(CHART_LAB).clip(0, 1)
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
BURNT, DARK = 0.985, 0.01  # in linear light
MIN_PATCHES = 12
MAX_DELTA_E = 12  # ΔE: past it, what was pointed out is not the card

COLUMNS = {
    "colour_corrected": "whether the colours were corrected by a card or chart",
    "correction_delta_e": "mean CIE76 difference left on the card or chart; blank without one",
    "held_out_delta_e": "likewise on each of a chart's patches, when it is left out of the fit",
}


class ColourCorrection(NamedTuple):
    """What makes the card or chart in a photo look as it should."""

    matrix: Matrix  # 3 x 3, in linear sRGB
    delta_e: float  # what remains on the card, as a mean
    held_out_delta_e: float | None = None

    def apply(self, linear: Colours) -> Colours:
        """The corrected colours, in linear light too."""
        return cv2.transform(linear, self.matrix)


def correction_from(
    photo: Photo, reference: GreyCard | ColourChart | None
) -> ColourCorrection | None:
    """None without a reference, or if a chart is to be found and there is none.

    Raises `MeasureError` if the reference is not where it was said to be, or is burnt out.
    """
    if reference is None:
        return None
    if isinstance(reference, GreyCard):
        correction = _by_card(photo, reference)
    elif reference.corners is None:
        return _by_found_chart(photo)
    else:
        correction = _by_chart(photo, np.reshape(reference.corners, (4, 2)))
    if (delta_e := correction.delta_e) > MAX_DELTA_E:
        raise MeasureError(
            f"the colour reference is not where it was said to be: ΔE {delta_e:.0f} remains"
        )
    return correction


def correction_figures(correction: ColourCorrection | None) -> dict[str, object]:
    """Each of `COLUMNS`."""
    errors = correction[1:] if correction else (None, None)
    return dict(zip(COLUMNS, [correction is not None, *errors], strict=True))


def _by_found_chart(photo: Photo) -> ColourCorrection | None:
    for placings in chart_placings(photo):
        fits = []
        for corners in placings:
            with suppress(MeasureError):
                fits.append(_by_chart(photo, corners))
        best = min(fits, key=lambda fit: fit.delta_e, default=None)
        if best and best.delta_e <= MAX_DELTA_E:
            return best
    return None


def _delta_e(got: Matrix, wanted: Matrix) -> float:
    first, second = to_lab(np.array([got, wanted], np.float32))
    return float(np.linalg.norm(first - second, axis=1).mean())


def _by_card(photo: Photo, card: GreyCard) -> ColourCorrection:
    parts = _patch(photo, Box(*map(round, card.box)), 3)
    seen = parts.mean(axis=0)
    if parts.max() > BURNT or seen.min() < DARK:
        raise MeasureError("the grey card is burnt out or too dark to correct by")
    level = seen @ LUMINANCE
    if card.lightness is not None:
        neutral = np.array([[[card.lightness, 0, 0]]], np.float32)
        level = cv2.cvtColor(neutral, cv2.COLOR_Lab2LRGB).mean()
    matrix = np.diag(level / seen)
    return ColourCorrection(matrix, _delta_e(parts @ matrix, np.full_like(parts, level)))


def _by_chart(photo: Photo, corners: Points) -> ColourCorrection:
    corners = corners.astype(np.float32)
    placing = cv2.getPerspectiveTransform(np.array([[0, 0], [5, 0], [5, 3], [0, 3]], "f4"), corners)
    grid = np.array([[[column, row] for row in range(4) for column in range(6)]], np.float32)
    reach = max(round(float(np.linalg.norm(corners[1] - corners[0])) / 5 * 0.2), 1)
    centres = np.rint(cv2.perspectiveTransform(grid, placing)[0]).astype(int).tolist()
    boxes = (Box(x - reach, y - reach, x + reach, y + reach) for x, y in centres)
    seen = np.vstack([_patch(photo, box, 1) for box in boxes])
    usable = seen.max(axis=1) < BURNT
    if usable.sum() < MIN_PATCHES:
        raise MeasureError("the colour chart is too burnt out to correct by")
    seen, wanted = seen[usable], CHART[usable]
    # The eye minds an error in a dark patch more.
    weights = (wanted @ LUMINANCE)[:, None] ** -0.5
    solver = np.linalg.pinv(seen * weights)
    matrix = (solver @ (wanted * weights)).T
    got = seen @ matrix.T
    # Leaving a patch out of a least-squares fit enlarges its error by its own pull on that fit.
    leverage = np.minimum(np.diag((seen * weights) @ solver), 0.999)[:, None]
    held_out = wanted + (got - wanted) / (1 - leverage)
    return ColourCorrection(matrix, _delta_e(got, wanted), _delta_e(held_out, wanted))


def _patch(photo: Photo, box: Box, cells: int) -> Matrix:
    """The mean linear colour of each cell of a grid over the box."""
    if min(box.size) < 1 or box.clipped(photo.frame) != box:
        width, height = photo.frame.size
        raise MeasureError(f"the colour reference does not lie within the {width}x{height} photo")
    linear = to_linear(photo.view(box, (16 * cells,) * 2)[0])
    return cv2.resize(linear, (cells, cells), interpolation=cv2.INTER_AREA).reshape(-1, 3)
