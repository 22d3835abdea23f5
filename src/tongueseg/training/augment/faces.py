"""Whole faces with the tongue out, which the training photos lack, made from faces without one."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from tongueseg.geometry import Box, Matrix, Pixels, box_around, frame_of
from tongueseg.training.augment import appearance, framing
from tongueseg.training.augment.framing import Labelled, log_uniform

SEARCH_WIDTH = 30  # pixels that a mouth is scaled to while it is looked for


class Mouth(NamedTuple):
    """Its centre and width, in the face's pixels."""

    x: float
    y: float
    width: float

    def mask(self, face: Pixels, aspect: float = 0.5) -> Pixels:
        """uint8 (H, W), 0 or 255: an oval on the mouth."""
        ellipse = (self.x, self.y), (self.width, aspect * self.width), 0
        return cv2.ellipse(np.zeros(face.shape[:2], np.uint8), ellipse, (255,), cv2.FILLED)


def find_mouth(face: Pixels, expected: Mouth) -> Mouth:
    """The spot near `expected` that is reddest and most crossed by horizontal edges."""
    scale = SEARCH_WIDTH / expected.width
    small = cv2.resize(face, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    red, green, blue = cv2.split(np.log(small.astype(np.float32) + 12))

    def along_lips(values: Pixels) -> Pixels:
        return cv2.GaussianBlur(values, (0, 0), 5, sigmaY=2.5)

    redness = (red - green) - 0.7 * (green - blue)  # skin is yellower than lips
    redness = along_lips(redness) - cv2.GaussianBlur(redness, (0, 0), 10)
    edges = np.abs(cv2.Sobel(cv2.GaussianBlur(green, (0, 0), 1.5, sigmaY=0.6), -1, 0, 2))
    y, x = np.ogrid[: len(red), : red.shape[1]]
    nearness = np.exp(
        -(((x - expected.x * scale) / 8) ** 2 + ((y - expected.y * scale) / 4.5) ** 2) / 2
    )
    score = (np.maximum(redness, 0) + 0.01) * (along_lips(edges) + 1e-6) * nearness
    row, column = np.unravel_index(score.argmax(), score.shape)
    return Mouth((int(column) + 0.5) / scale, (int(row) + 0.5) / scale, expected.width)


def graft(
    rng: Generator, donor: Labelled, face: Pixels, mouth: Mouth, with_lips: bool = False
) -> Labelled:
    """Make the donor's tongue come out of the face's mouth, in the face's light and sharpness.

    About half of the time, or always `with_lips`, the donor's lips come along.
    """
    tongue = box_around(donor.mask)
    if tongue is None:
        return Labelled(face, np.zeros(face.shape[:2], np.uint8))
    window = tongue.grown(0.45, frame_of(donor.mask))
    across = mouth.width * rng.uniform(0.5, 0.95) / tongue.width
    down = across * log_uniform(rng, 0.65, 1.15)
    size = max(round(window.width * across), 4), max(round(window.height * down), 4)
    pixels, mask, _ = framing.view(donor, window, size)
    tongue = box_around(mask) or frame_of(mask)

    if rng.random() < 0.55 and not with_lips:
        pixels, mask, opacity = _tongue_alone(rng, pixels, mask, tongue)
        tongue = box_around(mask) or tongue
        anchor, likeness = tongue.y0 + rng.uniform(0, 0.15) * tongue.width, rng.uniform(0.3, 0.9)
    else:
        opacity = _with_lips(rng, mask, tongue)
        anchor, likeness = tongue.y0 + rng.uniform(0, 0.3) * tongue.height, rng.uniform(0.6, 1)
    pixels = _relit(pixels, mask, _skin_colour(face, mouth), opacity, likeness)

    centre = (tongue.x0 + tongue.x1) / 2
    matrix: Matrix = cv2.getRotationMatrix2D(
        (centre, anchor), rng.normal(0, rng.choice([6, 25])), 1
    )
    matrix[:, 2] += rng.normal((mouth.x - centre, mouth.y - anchor), 0.03 * mouth.width)
    frame = frame_of(face).size
    pixels = cv2.warpAffine(pixels, matrix, frame, borderMode=cv2.BORDER_REPLICATE)
    mask, opacity = (cv2.warpAffine(part, matrix, frame) for part in (mask, opacity))

    softness = log_uniform(rng, 0.4, 1.8)
    opacity = cv2.GaussianBlur(opacity, (0, 0), softness)
    reach = max(round(mouth.width * rng.uniform(0.04, 0.2)), 1)
    shadow = np.roll(cv2.blur(mask, (reach, reach)), reach // 3, axis=0) / np.float32(255)
    face = appearance.blend(face, face // 3, shadow * rng.random())
    return Labelled(
        appearance.blend(face, cv2.GaussianBlur(pixels, (0, 0), softness), opacity), mask
    )


def _tongue_alone(
    rng: Generator, pixels: Pixels, mask: Pixels, tongue: Box
) -> tuple[Pixels, Pixels, Pixels]:
    """Its root hidden behind an arched upper lip, in whose shadow it begins."""
    y, x = np.ogrid[: len(mask), : mask.shape[1]]
    sideways = (2 * x - tongue.x0 - tongue.x1) / tongue.width
    lip = tongue.y0 + rng.uniform(0, 0.5) * tongue.height
    below = (y - lip - rng.uniform(-0.03, 0.15) * tongue.width * sideways**2).astype(np.float32)
    mask = (mask * np.clip(below, 0, 1)).astype(np.uint8)
    shade = 1 - below / (tongue.width * log_uniform(rng, 0.04, 0.35))
    pixels = appearance.blend(pixels, pixels // 4, np.clip(shade, 0, 1) * rng.uniform(0.3, 1))
    return pixels, mask, mask / np.float32(255)


def _with_lips(rng: Generator, mask: Pixels, tongue: Box) -> Pixels:
    """The opacity of the tongue and the mouth around it, fading before the patch ends."""
    height, width = mask.shape
    reach = max(round(tongue.width * rng.uniform(0.2, 0.6)), 1)
    opacity = np.minimum(cv2.blur(mask, (reach, reach)) / np.float32(rng.uniform(40, 110)), 1)
    rows, columns = (np.minimum(np.arange(n), np.arange(n)[::-1]) for n in (height, width))
    fade = np.minimum(np.minimum.outer(rows, columns) / (0.12 * tongue.width), 1)
    return np.asarray(np.maximum(opacity * fade, mask / 255), np.float32)


def _skin_colour(face: Pixels, mouth: Mouth) -> Pixels:
    x, y, reach = round(mouth.x), round(mouth.y), max(round(mouth.width * 0.6), 1)
    around = Box(x - reach, y - reach, x + reach, y + reach).clipped(frame_of(face))
    return np.asarray(np.median(face[around.slices][::2, ::2], axis=(0, 1)))


def _relit(pixels: Pixels, mask: Pixels, skin: Pixels, opacity: Pixels, likeness: float) -> Pixels:
    """Move the donor's skin colour towards `skin`: fully around the tongue, partly on it."""
    if np.ptp(skin) < 4:  # a black-and-white photo
        pixels = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    outside = pixels[(mask < 8) & (opacity < 0.9)]
    gain = (skin + 10) / (np.median(outside, axis=0) + 10) if len(outside) else np.ones(3)
    around, tongue = (cv2.multiply(pixels, (*gain**power, 0)) for power in (1, likeness))
    return appearance.blend(around, tongue, cv2.blur(mask, (5, 5)) / np.float32(200))
