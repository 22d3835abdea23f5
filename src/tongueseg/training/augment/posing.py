"""Tongues that stay inside the mouth or are seen from the side, which few training photos show."""

import cv2
import numpy as np
from numpy.random import Generator

from tongueseg.geometry import Box, Pixels, box_around, frame_of
from tongueseg.training.augment import appearance, framing
from tongueseg.training.augment.faces import Mouth
from tongueseg.training.augment.framing import Labelled


def open_mouth(rng: Generator, face: Pixels, mouth: Mouth) -> Labelled:
    """The face with its jaw dropped and, often, rows of teeth. The mask is the dark opening."""
    height, width, _ = face.shape
    gap, half = mouth.width * rng.uniform(0.3, 0.85), mouth.width * rng.uniform(0.4, 0.52)
    y, x = np.mgrid[: height + round(gap), :width].astype(np.float32)
    across = (x - mouth.x) / half
    # Between the mouth's corners the lips part; beside them, the cheeks stretch.
    parted = gap * np.sqrt(np.clip(1 - np.abs(across) ** 2.5, 0, 1))
    below = y - mouth.y - gap / 2
    within = np.abs(below) < parted / 2
    stretched = (gap - parted) / 2 * np.tanh((np.abs(below) - parted / 2) / (0.6 * gap))
    rows = mouth.y + np.sign(below) * (np.abs(below) - parted / 2 - stretched)
    pixels = cv2.remap(face, x, rows.astype("f4"), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    pixels[within] = rng.uniform(0.3, 1.5) * np.array([45, 18, 20])
    for side, chance in ((-1, 0.6), (1, 0.65)):
        if rng.random() < chance:
            edge = parted / 2 - side * below < rng.uniform(0.06, 0.16) * mouth.width
            teeth = within & edge & (np.abs(across) < rng.uniform(0.55, 0.95))
            shade = (1 - 0.5 * across**2) * (0.75 + 0.25 * np.abs(np.sin(across * 14)) ** 0.4)
            enamel = rng.uniform(0.45, 1) * np.array([240, rng.uniform(205, 230), 190])
            pixels[teeth] = shade[teeth, None] * enamel
            within &= ~teeth
    return Labelled(cv2.GaussianBlur(pixels, (0, 0), 0.6), within * np.uint8(255))


def tongue_in_mouth(rng: Generator, donor: Labelled, mouth: Labelled, inside: bool) -> Labelled:
    """The donor's tongue in an `open_mouth`: behind its lower teeth and lip, or out over them."""
    opening, tongue = box_around(mouth.mask), box_around(donor.mask)
    if not (opening and tongue):
        return mouth
    width = round(opening.width * rng.uniform(0.65, 1.05))
    top = opening.y0 + round(opening.height * rng.uniform(-0.05, 0.35))
    bottom = opening.y1 + round(
        opening.width * rng.uniform(*(-0.03, 0.15) if inside else (0.3, 0.8))
    )
    left = (opening.x0 + opening.x1 - width) // 2
    size = max(width, 4), max(bottom - top, 4)
    shift = np.array([[1, 0, left], [0, 1, top]], np.float32)
    pixels, mask, _ = framing.view(donor, tongue, size).each(
        lambda part: cv2.warpAffine(part, shift, frame_of(mouth.mask).size)
    )
    lower_half = slice(None) if inside else slice(0, (opening.y0 + opening.y1) // 2)
    mask[lower_half] = np.minimum(mask, mouth.mask)[lower_half]
    depth = np.clip((np.arange(len(mask)) - top) / (size[1] * rng.uniform(0.05, 0.6)), 0.3, 1)
    light = depth[:, None, None] * rng.uniform(0.45 if inside else 0.65, 1.05)
    shaded = np.clip(pixels * light, 0, 255).astype(np.uint8)
    return Labelled(appearance.blend(mouth.pixels, shaded, cv2.blur(mask, (3, 3)) / 255), mask)


def turned_aside(rng: Generator, labelled: Labelled, degrees: float) -> Labelled:
    """As if the head had turned: the face narrows, and the tip, being nearer, moves furthest."""
    frame = frame_of(labelled.mask)
    tongue: Box = box_around(labelled.mask) or frame
    sin, cos = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    y, x = np.mgrid[: frame.y1, : frame.x1].astype(np.float32)
    middle = (tongue.x0 + tongue.x1) / 2
    # The head is round, so the far cheek vanishes while the near one keeps its width.
    radius = tongue.width * rng.uniform(1.2, 2)
    seen = np.clip((x - middle) / radius + sin, -1, 1)
    columns = middle + radius * np.sin(np.clip(np.arcsin(seen) - np.arcsin(sin), -1.57, 1.57))
    # Under the tongue are the mouth's shadow, then what passes for a lower lip, then the chin.
    depth = (y - tongue.y0) / tongue.width - rng.uniform(0.1, 0.3)
    hidden = cv2.dilate(labelled.mask, np.ones((3, 3), np.uint8))
    face = cv2.inpaint(labelled.pixels, hidden * (depth > 0.15), 2, cv2.INPAINT_NS)
    face = appearance.blend(face, face // 5, hidden / 255 * np.clip(-8 * depth, 0, 1))
    face = cv2.remap(face, columns.astype("f4"), y, cv2.INTER_LINEAR)
    face[np.abs(seen) >= 1] = rng.uniform(20, 230) * rng.uniform(0.8, 1.1, 3).clip(0, 1)
    nearness = np.clip((y - tongue.y0) / tongue.height, 0, 1.2) + rng.uniform(0, 0.15)
    reach = tongue.width * sin * rng.uniform(0.35, 0.9)
    columns = (middle + (x - middle - reach * nearness) / (0.4 + 0.6 * cos)).astype(np.float32)
    pixels, mask, _ = labelled.each(lambda part: cv2.remap(part, columns, y, cv2.INTER_LINEAR))
    return Labelled(appearance.blend(face, pixels, cv2.blur(mask, (3, 3)) / 255), mask)
