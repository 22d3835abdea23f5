"""Tongue-free pictures made from photos of tongues: closed mouths, and clutter."""

import cv2
import numpy as np
from numpy.random import Generator

from tongueseg.geometry import Box, Pixels, box_around, frame_of, resample
from tongueseg.training.augment import appearance, framing
from tongueseg.training.augment.framing import Labelled, log_uniform


def unlike_a_tongue(rng: Generator, labelled: Labelled, size: int) -> Pixels:
    """A square of clutter, or of the photo without its tongue."""
    if rng.random() < 0.4:
        closed = without_tongue(labelled)
        if rng.random() < 0.4:
            window = framing.wide_window(rng, None, frame_of(closed.pixels))
        else:
            window = framing.reddish_window(rng, closed)
        pixels = resample(closed.pixels[window.slices], (size, size))
    else:
        pixels = _clutter(rng, labelled.pixels, size)
    if rng.random() < 0.7:
        pixels = appearance.recolour(rng, pixels, np.zeros((size, size), np.uint8))
    return appearance.degrade(rng, pixels) if rng.random() < 0.3 else pixels


def without_tongue(labelled: Labelled) -> Labelled:
    """The photo with the tongue's rows cut out, so that the lip above meets the chin below."""
    if not (box := box_around(labelled.mask)):
        return labelled
    kept = np.delete(labelled.pixels, box.slices[0], axis=0)
    kept = kept if len(kept) >= 16 else np.zeros_like(labelled.pixels)
    return Labelled(kept, np.zeros(kept.shape[:2], np.uint8))


def _clutter(rng: Generator, photo: Pixels, size: int) -> Pixels:
    """Overlapping blobs and shards of every size, as in a scene, some with the photo's textures."""
    canvas = texture(rng, photo, size)
    for _ in range(int(log_uniform(rng, 2, 24))):
        centre, reach = rng.random(2) * size, log_uniform(rng, 0.04, 0.5) * size
        shape = np.zeros((size, size), np.uint8)
        if rng.random() < 0.6:
            axes = 2 * reach, 2 * reach * log_uniform(rng, 0.3, 1)
            cv2.ellipse(shape, (tuple(centre), axes, rng.uniform(0, 180)), (255,), cv2.FILLED)
        else:
            corners = centre + rng.normal(0, reach, (rng.integers(3, 6), 2))
            cv2.fillPoly(shape, [corners.astype(np.int32)], (255,))
        cv2.copyTo(texture(rng, photo, size), shape, canvas)
    return cv2.GaussianBlur(canvas, (0, 0), log_uniform(rng, 0.4, 1.6))


def texture(rng: Generator, photo: Pixels, size: int) -> Pixels:
    """A square of plain ground, or made from part of the photo."""
    if rng.random() < 0.5:
        return appearance.blank(rng, size)
    frame = frame_of(photo)
    side = max(round(min(frame.size) * log_uniform(rng, 0.1, 1)), 1)
    x, y = (int(rng.integers(length - side + 1)) for length in frame.size)
    patch = cv2.resize(photo[Box(x, y, x + side, y + side).slices], (size, size))
    return np.ascontiguousarray(patch[..., rng.permutation(3)]) if rng.random() < 0.5 else patch
