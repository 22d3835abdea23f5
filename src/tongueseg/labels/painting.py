"""From outlines and runs to masks, each in the pixel convention of the tools that use it."""

import warnings
from collections.abc import Sequence
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from tongueseg.geometry import Box, Mask, Points, Size, frame_of

WRITTEN_ROUNDING = 0.01  # pixels: a share written with six decimals can fall just short


def points_of(numbers: Any) -> Points:
    """From pairs or a flat list, of numbers or numerals."""
    flat = np.array(numbers, np.float64).ravel()
    if len(flat) % 2:
        raise ValueError("an outline has an odd number of coordinates")
    if not np.isfinite(flat).all():
        raise ValueError("a coordinate is not a number")
    return flat.reshape(-1, 2)


def rectangle(x0: float, y0: float, x1: float, y1: float) -> Points:
    """Its four corners."""
    return points_of([x0, y0, x1, y0, x1, y1, x0, y1])


def ellipse(x: float, y: float, across: float, down: float) -> Points:
    """A polygon close to it, from its centre and its two radii."""
    angles = np.linspace(0, 2 * np.pi, 180, endpoint=False)
    return points_of(np.column_stack([x + across * np.cos(angles), y + down * np.sin(angles)]))


def rotated(points: Points, degrees: float, about: Points) -> Points:
    """Clockwise on the screen."""
    matrix = cv2.getRotationMatrix2D(tuple(about.tolist()), -degrees, 1)
    return points_of(points @ matrix[:, :2].T + matrix[:, 2])


def by_corners(points: Points, size: Size) -> Mask:
    """COCO's convention: (10, 10) to (20, 20) covers 100 pixels."""
    from pycocotools import mask as coco

    outline = _near(points, size).ravel().tolist()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # its use of NumPy
        painted = coco.decode(coco.frPyObjects([outline], size[1], size[0]))
    return np.ascontiguousarray(painted[..., 0]).view(bool)


def by_centres(points: Points, size: Size) -> Mask:
    """LabelMe's convention: (10, 10) to (20, 20) covers 121 pixels."""
    canvas = Image.new("L", size)
    ImageDraw.Draw(canvas).polygon(_near(points, size).ravel().tolist(), fill=1, outline=1)
    return np.array(canvas, bool)


def by_shares(shares: Points, size: Size) -> Mask:
    """YOLO's convention: shares of the width and height, cut down to whole pixels' centres."""
    corners = np.floor(shares * size + WRITTEN_ROUNDING).astype(np.int32)
    return cv2.fillPoly(np.zeros(size[::-1], np.uint8), [corners], (1,)).view(bool)


def by_whole_pixels(points: Points, size: Size) -> Mask:
    """OpenCV's convention, as in YOLO and ISAT, from coordinates in pixels."""
    return by_shares(_near(points, size) / size, size)


def disc(centre_and_rim: Points, size: Size) -> Mask:
    """LabelMe's circle."""
    centre, rim = _near(centre_and_rim, size)
    radius, canvas = np.linalg.norm(rim - centre), Image.new("L", size)
    ImageDraw.Draw(canvas).ellipse([*centre - radius, *centre + radius], fill=1, outline=1)
    return np.array(canvas, bool)


def from_runs(runs: Sequence[int] | NDArray[Any], order: Literal["C", "F"], size: Size) -> Mask:
    """From the lengths of alternating runs, background first: by rows, or ("F") by columns."""
    lengths = np.array(runs, np.int64)
    if lengths.sum() != size[0] * size[1] or (lengths < 0).any():
        raise ValueError(f"a mask's runs do not add up to {size[0]}x{size[1]} pixels")
    flat = np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)
    return np.ascontiguousarray(flat.reshape(size[::-1], order=order))


def placed(patch: Mask, x: int, y: int, size: Size) -> Mask:
    """A mask of `size` with the patch's top left corner at `x`, `y`."""
    mask = np.zeros(size[::-1], bool)
    window = frame_of(patch).moved(x, y)
    if window.overlap(frame := Box(0, 0, *size)):
        visible = window.clipped(frame)
        mask[visible.slices] = patch[visible.moved(-x, -y).slices]
    return mask


def _near(points: Points, size: Size) -> Points:
    """Painting takes time and memory by an outline's length, however little of it shows."""
    if np.abs(points).max() > 4 * max(size):
        raise ValueError(f"an outline lies far outside its {size[0]}x{size[1]} photo")
    return points
