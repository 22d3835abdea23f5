"""Grey-level co-occurrence, over the tongue's own pixels alone."""

import cv2
import numpy as np

from tongueseg.geometry import Mask, Pixels

LEVELS = 64
SMOOTHING = 0.8  # pixels of the view: evens out how differently photos were resampled
# About three pixels away, in eight directions, so that a turned photo gives the same.
OFFSETS = ((0, 3), (1, 3), (3, 1), (3, 0), (3, -1), (1, -3), (2, 2), (2, -2))
PROPERTIES = {
    "contrast": "mean squared difference between neighbours' levels",
    "homogeneity": "1 if neighbours are alike, towards 0 if not",
    "energy": "1 for a single level, towards 0 for many",
    "correlation": "between neighbours' levels",
    "entropy": "of the pairs of levels, in nats",
}
COLUMNS = {f"texture_{name}": f"co-occurrence: {meaning}" for name, meaning in PROPERTIES.items()}


def texture_figures(lightness: Pixels, usable: Mask) -> dict[str, float | None]:
    """Each of `COLUMNS`, from CIELAB lightness."""
    return {
        f"texture_{n}": value for n, value in texture_of(grey_levels(lightness), usable).items()
    }


def grey_levels(lightness: Pixels) -> Pixels:
    """uint8, from 0 to `LEVELS` - 1: CIELAB lightness, smoothed and quantised."""
    smooth = cv2.GaussianBlur(lightness, (0, 0), SMOOTHING)
    return np.asarray((smooth * (LEVELS / 100)).clip(0, LEVELS - 1).astype(np.uint8))


def texture_of(levels: Pixels, usable: Mask) -> dict[str, float | None]:
    """Each of `PROPERTIES`, over the pairs of usable pixels; None if there is no pair."""
    # Other pixels get a level past the histogram's range, so no pair with one counts.
    padded = np.pad(np.where(usable, levels, np.uint8(255)), 3, constant_values=255)
    height, width = levels.shape
    pairs = np.zeros((LEVELS, LEVELS))
    for down, across in OFFSETS:
        both = [padded[y : y + height, x : x + width] for y, x in ((3, 3), (3 + down, 3 + across))]
        pairs += cv2.calcHist(both, [0, 1], None, [LEVELS] * 2, [0, LEVELS] * 2)
    if not pairs.any():
        return dict.fromkeys(PROPERTIES)
    shares = (pairs + pairs.T) / (2 * pairs.sum())
    first, second = np.nonzero(shares)
    shares, gaps = shares[first, second], (first - second) ** 2
    contrast, variance = shares @ gaps, shares @ (first - shares @ first) ** 2
    return {
        "contrast": contrast.item(),
        "homogeneity": (shares @ (1 / (1 + gaps))).item(),
        "energy": np.sqrt(shares @ shares).item(),
        "correlation": 1 - contrast / (2 * variance) if variance > 1e-12 else 1.0,
        "entropy": (-shares @ np.log(shares)).item(),
    }
