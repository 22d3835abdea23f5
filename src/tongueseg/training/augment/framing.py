"""Geometric augmentation: the views of a photo that the locate and refine passes will meet."""

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from tongueseg.geometry import Box, Pixels, Size, box_around, frame_of, resample


class Labelled(NamedTuple):
    """A photo with its masks, all uint8. The masks run from 0 to 255."""

    pixels: Pixels  # RGB
    mask: Pixels  # 0 to 255
    ignored: Pixels | None = None  # likewise

    def each(self, change: Callable[[Pixels], Pixels]) -> Labelled:
        """With the photo and its masks changed alike."""
        ignored = None if self.ignored is None else change(self.ignored)
        return Labelled(change(self.pixels), change(self.mask), ignored)


def log_uniform(rng: Generator, low: float, high: float) -> float:
    """A random number, as likely in each doubling of the range."""
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def close_window(rng: Generator, tongue: Box, frame: Box, margin: float, error: float) -> Box:
    """The refine crop as an imperfect locate pass would choose it."""
    spread = 0.16 if rng.random() < 0.15 else error
    left, top, right, bottom = np.clip(rng.normal(margin, spread, 4), -0.15, 0.7)
    return Box(
        max(round(tongue.x0 - left * tongue.width), 0),
        max(round(tongue.y0 - top * tongue.height), 0),
        min(round(tongue.x1 + right * tongue.width), frame.x1),
        min(round(tongue.y1 + bottom * tongue.height), frame.y1),
    )


def wide_window(rng: Generator, tongue: Box | None, frame: Box) -> Box:
    """The whole frame, or a part of it that keeps most of the tongue."""
    if rng.random() < 0.35:
        return frame
    if tongue is None:
        tongue = Box(frame.x1 * 2 // 5, frame.y1 * 2 // 5, frame.x1 * 3 // 5, frame.y1 * 3 // 5)
    inner = np.array(tongue) + np.array([1, 1, -1, -1]) * np.tile(tongue.size, 2) * 0.08
    edges = np.array(frame) + (inner - frame) * rng.random(4) ** 1.5
    return Box(*np.floor(edges[:2]).astype(int).tolist(), *np.ceil(edges[2:]).astype(int).tolist())


def reddish_window(rng: Generator, labelled: Labelled) -> Box:
    """A crop away from the tongue, if any, most often where the photo looks most like one."""
    pixels, mask, _ = labelled
    frame, cells = frame_of(pixels), 32
    red, green, blue = cv2.split(cv2.resize(pixels, (cells, cells)).astype(np.float64))
    redness = np.clip((red - 1.5 * green + 0.5 * blue) / (red + 40), 0.01, None).ravel() ** 4
    redness[cv2.dilate(cv2.resize(mask, (cells, cells)), np.ones((3, 3))).ravel() > 0] *= 1e-4
    row, column = divmod(int(rng.choice(redness.size, p=redness / redness.sum())), cells)
    x, y = int((column + 0.5) * frame.x1 / cells), int((row + 0.5) * frame.y1 / cells)
    reach = min(frame.size) * log_uniform(rng, 0.04, 0.2 if mask.any() else 0.4)
    dx, dy = math.ceil(reach), math.ceil(reach * log_uniform(rng, 0.5, 1.5))
    return Box(max(x - dx, 0), max(y - dy, 0), min(x + dx, frame.x1), min(y + dy, frame.y1))


def rotate(rng: Generator, labelled: Labelled, degrees: float) -> Labelled:
    """Turn about the tongue, leaving a plain colour in the corners."""
    box = box_around(labelled.mask) or frame_of(labelled.mask)
    matrix = cv2.getRotationMatrix2D(((box.x0 + box.x1) / 2, (box.y0 + box.y1) / 2), degrees, 1)
    size, fill = frame_of(labelled.mask).size, float(rng.choice([0, 60, 128, 255]))
    return labelled.each(
        lambda part: cv2.warpAffine(part, matrix, size, borderValue=(fill * (part.ndim == 3),) * 3)
    )


def bend(rng: Generator, labelled: Labelled) -> Labelled:
    """A smooth distortion, for tongues that are pushed aside or seen at a slant."""
    width, height = size = frame_of(labelled.mask).size
    cells = int(rng.integers(2, 6))
    coarse = rng.standard_normal((cells, cells, 2), np.float32) * (0.16 * width / cells)
    field: Pixels = cv2.resize(coarse - coarse.mean((0, 1)), size, interpolation=cv2.INTER_CUBIC)
    field[..., 0] += np.arange(width, dtype=np.float32)
    field[..., 1] += np.arange(height, dtype=np.float32)[:, None]
    whole, fraction = cv2.convertMaps(field, None, cv2.CV_16SC2)  # type: ignore[call-overload]
    return labelled.each(
        lambda part: cv2.remap(part, whole, fraction, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    )


def cut(rng: Generator, labelled: Labelled) -> Labelled:
    """Move some of the frame's edges up to the tongue, or into it."""
    frame = frame_of(labelled.mask)
    tongue = box_around(labelled.mask) or frame
    inward = rng.uniform(-0.03, 0.2, 4) * np.tile(tongue.size, 2) * (1, 1, -1, -1)
    moved = rng.random(4) < rng.uniform(0.3, 0.9)
    window = Box(*np.where(moved, tongue + inward.astype(int), frame).tolist()).clipped(frame)
    return labelled.each(lambda part: part[window.slices])


def resized(labelled: Labelled, size: Size) -> Labelled:
    """Stretched to a width and height."""
    return labelled.each(lambda part: resample(part, size))


def view(labelled: Labelled, window: Box, size: Size) -> Labelled:
    """A window, stretched to a width and height."""
    return resized(labelled.each(lambda part: part[window.slices]), size)


def random_crop(rng: Generator, labelled: Labelled, size: int, rotation: float) -> Labelled:
    """The paper's sample: a square as large as the shorter side, with a binary mask."""
    if rotation:
        labelled = rotate(rng, labelled, rng.uniform(-rotation, rotation))
    frame = frame_of(labelled.mask)
    side = min(frame.size)
    x, y = (int(rng.integers(length - side + 1)) for length in frame.size)
    crop = view(labelled, Box(x, y, x + side, y + side), (size, size))
    return crop._replace(mask=(crop.mask > 127) * np.uint8(255))


def reorient(rng: Generator, labelled: Labelled, turned: bool) -> Labelled:
    """Mirror half of the time and, if `turned`, rotate by one to three right angles."""
    if rng.random() < 0.5:
        labelled = labelled.each(lambda part: cv2.flip(part, 1))
    if turned:
        turns = [cv2.ROTATE_90_CLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_COUNTERCLOCKWISE]
        code = int(rng.choice(turns, p=[0.4, 0.2, 0.4]))
        labelled = labelled.each(lambda part: cv2.rotate(part, code))
    return labelled
