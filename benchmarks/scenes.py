"""A still scene as a camera films it, and how much an outline trembles on it."""

from itertools import pairwise

import cv2
import numpy as np

NOISE = 6  # grey levels, as a deviation


def noisy(pixels, count):
    rng = np.random.default_rng(0)
    for _ in range(count):
        yield cv2.add(
            pixels, NOISE * rng.standard_normal(pixels.shape, np.float32), dtype=cv2.CV_8U
        )


def jitter(masks):
    """The pixels that change sides from one frame to the next, as a mean."""
    return np.mean([np.count_nonzero(a ^ b) for a, b in pairwise(masks)])
