"""Painting what the training photos lack onto a tongue: deep fissures, ulcers and bald patches."""

import cv2
import numpy as np
from numpy.random import Generator

from tongueseg.geometry import Box, Pixels, box_around, frame_of
from tongueseg.training.augment.appearance import blend, smooth_noise
from tongueseg.training.augment.framing import log_uniform

ULCERS = ((240, 232, 215), (225, 205, 150), (170, 35, 45), (70, 30, 55))


def mark(rng: Generator, pixels: Pixels, mask: Pixels) -> Pixels:
    """With fissures, ulcers or bald patches painted under the mask."""
    if not (tongue := box_around(mask)):
        return pixels
    paint = (_fissured, _ulcerated, _patchy)[rng.choice(3, p=[0.45, 0.3, 0.25])]
    return blend(pixels, paint(rng, pixels, tongue), _inside(mask, tongue))


def fissures(rng: Generator, pixels: Pixels, mask: Pixels) -> tuple[Pixels, Pixels]:
    """The photo with fine fissures painted under the mask, and where they are: uint8, 0 to 255."""
    tongue = box_around(mask) or frame_of(mask)
    inside = _inside(mask, tongue)
    grooves, depth = _grooves(rng, pixels, tongue, deepest=0.016)
    shaded = blend(pixels, _shaded(rng, pixels, grooves, depth), inside * rng.uniform(0.5, 1))
    return shaded, (grooves * inside).astype(np.uint8)


def _inside(mask: Pixels, tongue: Box) -> Pixels:
    """Fading out towards the edge, or the marks would give the outline away."""
    reach = max(min(tongue.size) // 14, 1) | 1
    return np.asarray(cv2.blur(mask, (reach, reach)) / np.float32(127.5) - 1).clip(0, 1)


def _somewhere(rng: Generator, tongue: Box) -> Pixels:
    return tongue[:2] + rng.uniform(0.08, 0.92, 2) * tongue.size


def _fissured(rng: Generator, pixels: Pixels, tongue: Box) -> Pixels:
    return _shaded(rng, pixels, *_grooves(rng, pixels, tongue, deepest=0.05))


def _grooves(rng: Generator, pixels: Pixels, tongue: Box, deepest: float) -> tuple[Pixels, float]:
    """A long groove with branches, as a mask, and its width in pixels."""
    grooves, size = np.zeros(pixels.shape[:2], np.uint8), min(tongue.size)
    depth = log_uniform(rng, 0.008, deepest) * size
    paths = [np.linspace((0.5, 0.05), (0.5, rng.uniform(0.6, 1)), 10) * tongue.size + tongue[:2]]
    for _ in range(int(log_uniform(rng, 1, 30))):
        start = rng.choice(paths[0]) if rng.random() < 0.5 else _somewhere(rng, tongue)
        paths.append(np.linspace(start, start + rng.normal(0, (0.22, 0.12)) * size, 6))
    for number, path in enumerate(paths):
        crooked = (path + rng.normal(0, 0.012 * size, path.shape)).astype(np.int32)
        width = max(round(depth * (rng.uniform(0.3, 0.8) if number else 1)), 1)
        cv2.polylines(grooves, [crooked], False, (255,), width)
    return grooves, depth


def _shaded(rng: Generator, pixels: Pixels, grooves: Pixels, depth: float) -> Pixels:
    """With a highlight along one side of each groove."""
    shade = cv2.GaussianBlur(grooves, (0, 0), 0.4 + depth / 3) / np.float32(200)
    lit = np.roll(shade, round(depth) + 1, axis=int(rng.integers(2)))
    pixels = blend(pixels, cv2.convertScaleAbs(pixels, alpha=1.2), lit)
    dark = rng.uniform(0.25, 0.8) * np.array([1, 0.5, 0.55, 0])
    return blend(pixels, cv2.multiply(pixels, tuple(dark)), shade)


def _ulcerated(rng: Generator, pixels: Pixels, tongue: Box) -> Pixels:
    """Pale, raw or dark spots, each in a red halo."""
    spots = np.zeros(pixels.shape[:2], np.uint8)
    for _ in range(int(log_uniform(rng, 1, 8))):
        axes = log_uniform(rng, 0.05, 0.35) * min(tongue.size) * rng.uniform(0.5, 1, 2)
        ellipse = tuple(_somewhere(rng, tongue)), tuple(axes), rng.uniform(0, 180)
        cv2.ellipse(spots, ellipse, (255,), cv2.FILLED)
    soft = cv2.blur(spots, (11, 11)) / np.float32(255)
    pixels = blend(pixels, cv2.multiply(pixels, (0.95, 0.6, 0.62, 0)), 2 * soft)
    colour = np.array(ULCERS[rng.integers(len(ULCERS))]) * rng.uniform(0.5, 0.75)
    layer = cv2.add(cv2.convertScaleAbs(pixels, alpha=0.3), (*colour, 0))
    return blend(pixels, layer, 4 * (soft * (0.6 + smooth_noise(rng, 24, pixels)) - 0.6))


def _patchy(rng: Generator, pixels: Pixels, _tongue: Box) -> Pixels:
    """Smooth red islands with pale rims, as on a geographic tongue."""
    height = smooth_noise(rng, int(rng.integers(5, 12)), pixels) - rng.uniform(0.5, 0.75)
    bald = cv2.multiply(cv2.blur(pixels, (5, 5)), (0.97, *(rng.uniform(0.55, 0.85),) * 2, 0))
    pale = cv2.convertScaleAbs(pixels, alpha=0.5, beta=rng.uniform(80, 125))
    return blend(
        blend(pixels, bald, 25 * height), pale, 1 - np.abs(height) / rng.uniform(0.02, 0.07)
    )
