"""RGB colour spaces that a file can state without an ICC profile, and the way from them to sRGB."""

from functools import cache, lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from tongueseg.errors import PhotoError
from tongueseg.geometry import Matrix, Pixels, Rgb

D65, D50 = (0.3127, 0.329), (0.3457, 0.3585)
BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)
FULL_SCALE = 65535  # linear light is held in 16 bits, which halves the memory of floats


class ColourSpace(NamedTuple):
    """CIE x and y of white, red, green and blue, and the power that makes its values linear."""

    chromaticities: tuple[float, ...]
    gamma: float | None = None  # None: sRGB's curve


SRGB = ColourSpace((*D65, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06))
ADOBE_RGB = ColourSpace((*D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06), 563 / 256)

# By their numbers in ITU-T H.273. Viewers show the others, and video's curves, as sRGB.
PRIMARIES = {
    9: (*D65, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046),  # BT.2020
    11: (0.314, 0.351, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),  # DCI-P3
    12: (*D65, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),  # Display P3
}
GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0, 17: 2.6}
HDR_CURVES = {16: "PQ", 18: "HLG"}


def from_cicp(primaries: int, transfer: int) -> ColourSpace:
    """From H.273's numbers. Raises `PhotoError` for HDR, which has no one right sRGB version."""
    if transfer in HDR_CURVES:
        raise PhotoError(
            f"it is an HDR picture ({HDR_CURVES[transfer]}), whose colours cannot be compared "
            "with other photos': export it as SDR, such as an sRGB JPEG"
        )
    return ColourSpace(PRIMARIES.get(primaries, SRGB.chromaticities), GAMMAS.get(transfer))


def linear_levels(gamma: float | None = None) -> Pixels:
    """float32 (256,): the linear light, 0 to 1, of each 8-bit value."""
    levels = np.linspace(0, 1, 256, dtype=np.float32)
    if gamma is not None:
        return levels**gamma
    return np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)


def to_srgb(space: ColourSpace, pixels: Rgb) -> Rgb:
    """Colours outside sRGB are clipped."""
    linear = cv2.LUT(pixels, np.rint(linear_levels(space.gamma) * FULL_SCALE).astype(np.uint16))
    converted: Pixels = cv2.transform(linear, _matrix_to_srgb(space.chromaticities))
    encoded: Rgb = _srgb_levels()[converted]
    return encoded


def linear_srgb_of_lab_d50(lab: Matrix) -> Matrix:
    """From CIELAB (N, 3) under D50, as colour charts are published, by Bradford's adaptation."""
    lightness, a, b = lab.T
    roots = (lightness[:, None] + 16) / 116 + np.column_stack([a / 500, 0 * a, -b / 200])
    shares_of_white = np.where(roots > 6 / 29, roots**3, (roots - 4 / 29) * 108 / 841)
    linear: Matrix = shares_of_white @ _matrix_to_srgb((*D50, 1, 0, 0, 1, 0, 0)).T
    return linear


@cache
def _srgb_levels() -> Pixels:
    steps = linear_levels() * FULL_SCALE
    return np.searchsorted((steps[1:] + steps[:-1]) / 2, np.arange(FULL_SCALE + 1)).astype(np.uint8)


@lru_cache(16)
def _matrix_to_srgb(chromaticities: tuple[float, ...]) -> Matrix:
    return np.asarray(np.linalg.pinv(_to_cones(SRGB.chromaticities)) @ _to_cones(chromaticities))


def _to_cones(chromaticities: tuple[float, ...]) -> Matrix:
    """From linear RGB to Bradford's cone responses, as shares of white's."""
    x, y = np.reshape(chromaticities, (4, 2)).T
    cones = BRADFORD @ np.array([x, y, 1 - x - y])
    primaries = cones[:, 1:] / cones[:, :1]
    matrix: Matrix = primaries * np.linalg.lstsq(primaries, np.ones(3))[0]
    return matrix
