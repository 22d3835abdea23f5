"""The signs network's training samples: two differently augmented crops of one graded tongue."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from tongueseg.geometry import Pixels, Rgb, box_around, frame_of, outer_contours
from tongueseg.measurement.upright import upright_crop, upright_matrix
from tongueseg.training.augment import appearance, marks
from tongueseg.training.augment.framing import log_uniform

MAP_STRIDE = 8
PAINTED_SHARE = 0.12  # of tongues without cracks: they get some, which teach the crack map


class GradedTongue(NamedTuple):
    """A tongue at the scale of a `View`'s detail. The lists have an item for each sign."""

    pixels: Rgb
    mask: Pixels  # uint8, 0 or 255
    angle: float
    levels: list[int]
    weights: list[float]


@dataclass(frozen=True)
class SignSamples:
    """Each sample is a function of the seed and its number."""

    tongues: Sequence[GradedTongue]
    size: int
    seed: int

    def __call__(self, number: int) -> tuple[Pixels, ...]:
        """Crops (2, size, size, 3), their maps of painted cracks, and the levels and weights."""
        rng = np.random.default_rng([self.seed, number])
        tongue = self.tongues[int(rng.integers(len(self.tongues)))]
        pixels, weights = tongue.pixels, np.array(tongue.weights, np.float32)
        grooves = np.zeros_like(tongue.mask)
        if weights[0] and tongue.levels[0] == 0 and rng.random() < PAINTED_SHARE:
            pixels, grooves = marks.fissures(rng, pixels, tongue.mask)
            weights[0] = 0  # nobody has graded these
        crops, maps = zip(*(self._crop(rng, tongue, pixels, grooves) for _ in "12"), strict=True)
        return np.stack(crops), np.stack(maps), np.array(tongue.levels), weights

    def _crop(
        self, rng: Generator, tongue: GradedTongue, pixels: Rgb, grooves: Pixels
    ) -> tuple[Rgb, Pixels]:
        size, mask = self.size, _misplaced(rng, tongue.mask)
        error = rng.uniform(-180, 180) if rng.random() < 0.06 else rng.normal(0, 6)
        matrix = upright_matrix(outer_contours(mask)[0][:, 0], tongue.angle + error, size)
        jitter = np.eye(2) + rng.normal(0, 0.025, (2, 2))
        jitter[0] *= rng.choice([-1, 1])
        matrix[:, 2] -= size / 2
        matrix = jitter @ matrix
        matrix[:, 2] += size / 2 + rng.normal(0, 3, 2)
        crop, _ = upright_crop(_photographed_otherwise(rng, pixels, mask), mask, matrix, size)
        cells = (size // MAP_STRIDE,) * 2
        painted = cv2.warpAffine(grooves, matrix, (size, size))
        return crop, cv2.resize(painted, cells, interpolation=cv2.INTER_AREA)


def _misplaced(rng: Generator, mask: Pixels) -> Pixels:
    """A little larger or smaller, and sometimes without the root, as other outlines would be."""
    changed = cv2.inRange(cv2.blur(mask, (7, 7)), int(rng.integers(40, 215)), 255)
    if (box := box_around(changed)) and rng.random() < 0.1:
        changed[: box.y0 + round(rng.uniform(0, 0.08) * box.height)] = 0
    return changed if changed.any() else mask


def _photographed_otherwise(rng: Generator, pixels: Rgb, mask: Pixels) -> Rgb:
    if rng.random() < 0.15:
        pixels = appearance.coat(rng, pixels, mask, fissured=0, strength=0.5)
    if rng.random() < 0.7:
        pixels = appearance.recolour(rng, pixels, mask)
    if rng.random() < 0.45:
        share, size = log_uniform(rng, 0.35, 0.8), frame_of(pixels).size
        small = cv2.resize(pixels, None, fx=share, fy=share, interpolation=cv2.INTER_AREA)
        pixels = cv2.resize(appearance.compressed(small, int(rng.integers(45, 100))), size)
    elif rng.random() < 0.35:
        pixels = appearance.degrade(rng, pixels)
    if rng.random() < 0.2:  # as phones sharpen
        amount, soft = rng.uniform(0.3, 1.5), cv2.GaussianBlur(pixels, (0, 0), rng.uniform(1, 3))
        pixels = cv2.addWeighted(pixels, 1 + amount, soft, -amount, 0)
    return pixels
