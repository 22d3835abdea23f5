"""The tongue alone, turned upright and in a standard light: what the signs network is shown."""

import cv2
import numpy as np

from tongueseg.geometry import Matrix, Pixels, Points, Rgb
from tongueseg.measurement.outline import directions

MARGIN = 0.04  # of the crop's side, around the tongue
RIM = 5  # pixels of the surroundings that stay, since tooth marks show against them
MEAN_COLOUR = (165, 120, 120)
BACKGROUND = (124, 116, 104)


def upright_matrix(outline: Points, angle: float, size: int) -> Matrix:
    """(2, 3): turns the outline back by `angle` degrees, and stretches it over a square."""
    turn = directions(angle)
    upright = outline @ turn
    low, extent = upright.min(axis=0), np.maximum(np.ptp(upright, axis=0), 1)
    scale = size * (1 - 2 * MARGIN) / extent
    return np.column_stack([turn.T * scale[:, None], size * MARGIN - low * scale])


def upright_crop(pixels: Rgb, mask: Pixels, matrix: Matrix, size: int) -> tuple[Rgb, Pixels]:
    """The crop (size, size, 3), and the mask in it. Masks are uint8, and nonzero on the tongue."""
    crop = cv2.warpAffine(pixels, matrix, (size, size), borderMode=cv2.BORDER_REPLICATE)
    inside = cv2.warpAffine(mask, matrix, (size, size), flags=cv2.INTER_NEAREST)
    # With the mean colour fixed, neither a tint nor the exposure can change a grade.
    gains = np.divide(MEAN_COLOUR, np.add(cv2.mean(crop, inside)[:3], 1))
    kept = cv2.dilate(inside, np.ones((2 * RIM + 1,) * 2, np.uint8))
    plain = cv2.merge([np.full((size, size), level, np.uint8) for level in BACKGROUND])
    return cv2.copyTo(cv2.transform(crop, np.diag(gains)), kept, plain), inside
