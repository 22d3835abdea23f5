"""Hard negatives of the two kinds behind most false alarms: smiles, and tongue-shaped things."""

import cv2
import numpy as np
from numpy.random import Generator

from tongueseg.geometry import Pixels, box_around, frame_of, resample
from tongueseg.training.augment import appearance, synthetic
from tongueseg.training.augment.framing import Labelled, log_uniform

SIDE = 384
PALE, PINK = np.array([245, 235, 230]), np.array([225, 110, 130])


def lips(rng: Generator, face: Pixels, mouth: tuple[float, float]) -> Labelled:
    """The face, with a mask where a locate pass might take its mouth for a tongue."""
    size = np.array(frame_of(face).size)
    centre = rng.normal(mouth, (0.008, 0.02)) * size
    axes = rng.uniform((0.08, 0.035), (0.17, 0.11)) * size * log_uniform(rng, 0.9, 1.6)
    mask = np.zeros(face.shape[:2], np.uint8)
    cv2.ellipse(mask, (tuple(centre), tuple(axes), 0), (255,), cv2.FILLED)
    return Labelled(face, mask)


def look_alike(rng: Generator, tongue: Pixels, scene: Pixels) -> Labelled:
    """Something with the outline of the mask `tongue` and often its colour, like a petal."""
    outline = tongue[box.slices] if (box := box_around(tongue)) else tongue
    width, height = (rng.uniform(0.3, 0.7, 2) * SIDE).astype(int).tolist()
    mask = np.zeros((SIDE, SIDE), np.uint8)
    x, y = (SIDE - width) // 2, (SIDE - height) // 2
    mask[y : y + height, x : x + width] = resample(outline, (width, height))

    stuff = synthetic.texture(rng, scene, SIDE)
    if rng.random() < 0.7:
        ends = (PALE + (PINK - PALE) * rng.uniform(0, 1.2, (2, 1))) * rng.uniform(0.6, 1.05)
        cells = int(rng.integers(2, 7))
        shaded = np.linspace(ends[0], ends[1], cells) * rng.normal(1, 0.1, (cells, cells, 1))
        tint = cv2.resize(
            shaded.clip(0, 255).astype(np.uint8), (SIDE, SIDE), None, 0, 0, cv2.INTER_CUBIC
        )
        share = rng.uniform(0.5, 0.9)
        stuff = cv2.addWeighted(np.rot90(tint, int(rng.integers(4))), share, stuff, 1 - share, 0)
    around = synthetic.texture(rng, scene, SIDE)
    softness = int(log_uniform(rng, 1, 9))
    return Labelled(appearance.blend(around, stuff, cv2.blur(mask, (softness,) * 2) / 255), mask)
