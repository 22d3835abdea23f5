"""Pasting a tongue onto a face or scene, since photos of whole faces with one are scarce."""

import cv2
import numpy as np
from numpy.random import Generator

from tongueseg.geometry import Box, Pixels, box_around, frame_of, resample
from tongueseg.training.augment.framing import Labelled, log_uniform, view


def paste(
    rng: Generator, labelled: Labelled, backdrop: Pixels, mouth: tuple[float, float] | None
) -> Labelled:
    """Put the tongue, with more or less of its surroundings, at `mouth` or anywhere.

    A photo without a tongue gives its middle instead, so that a seam does not mean "tongue".
    """
    source, frame = frame_of(labelled.pixels), frame_of(backdrop)
    subject = box_around(labelled.mask) or Box(
        source.x1 // 4, source.y1 // 3, source.x1 * 3 // 4 + 1, source.y1 * 3 // 4 + 1
    )
    window = subject.grown(log_uniform(rng, 0.08, 0.8), source)
    share = log_uniform(rng, 0.06, 0.15) if mouth else log_uniform(rng, 0.07, 0.5)
    scale = min(share * frame.x1 / subject.width, 0.9 * min(frame.size) / max(window.size))
    size = max(round(window.width * scale), 2), max(round(window.height * scale), 2)
    patch = view(labelled, window, size)

    x, y = rng.normal(mouth, 0.012) * frame.size if mouth else rng.random(2) * frame.size
    root = rng.uniform(0, 0.55)  # how far down the tongue the line of the lips falls
    x -= ((subject.x0 + subject.x1) / 2 - window.x0) * scale
    y -= (subject.y0 + root * subject.height - window.y0) * scale
    x0, y0 = int(np.clip(x, 0, frame.x1 - size[0])), int(np.clip(y, 0, frame.y1 - size[1]))
    place = Box(x0, y0, x0 + size[0], y0 + size[1]).slices

    alpha = _seam(rng, patch.mask)

    def laid(part: Pixels) -> Pixels:
        if part.ndim == 2:
            canvas = np.zeros(backdrop.shape[:2], np.uint8)
            canvas[place] = part
        else:
            canvas = backdrop.copy()
            canvas[place] = cv2.blendLinear(part, backdrop[place], alpha, 1 - alpha)
        return canvas

    return patch.each(laid)


def shaped_like(pixels: Pixels, mask: Pixels) -> Labelled:
    """A tongue-free photo under another photo's mask, to be pasted just as a tongue would be."""
    return Labelled(pixels, resample(mask, frame_of(pixels).size))


def _seam(rng: Generator, mask: Pixels) -> Pixels:
    """The patch's opacity: a rectangle, a soft oval, or the tongue with or without a halo."""
    height, width = mask.shape
    tongue = mask.astype(np.float32) / 255
    style = rng.random()
    if style < 0.2:
        return np.ones_like(tongue)
    if style < 0.5 or not mask.any():
        y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
        oval = np.clip((1 - np.hypot(x, y)) * rng.uniform(3, 12), 0, 1)
        return cv2.max(oval.astype(np.float32), tongue)
    if style < 0.75:
        reach = max(round(width * rng.uniform(0.05, 0.3)), 1) | 1
        return cv2.max(np.minimum(cv2.blur(tongue, (reach, reach)) * 2.5, 1), tongue)
    return tongue
