"""Boxes and resampling, shared by inference and training so that both see the same pixels."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

# OpenCV's stubs do not keep dtypes, so these names tell readers what the checker cannot.
Pixels = NDArray[Any]  # any image: (H, W) or (H, W, channels)
Rgb = NDArray[Any]  # uint8 (H, W, 3), sRGB
Logits = NDArray[Any]  # float32 (H, W); above zero is tongue
Mask = NDArray[np.bool_]  # (H, W); True is tongue
Points = NDArray[Any]  # (N, 2): x and y, in pixels
Contour = NDArray[Any]  # int32 (N, 1, 2): x and y of a region's edge pixels, as OpenCV gives them
Matrix = NDArray[Any]  # float: a linear or affine map of colours or points
Size = tuple[int, int]  # width, height


class Box(NamedTuple):
    """A pixel rectangle whose ends are exclusive."""

    x0: int
    y0: int
    x1: int
    y1: int

    @property
    def width(self) -> int:
        return self.x1 - self.x0

    @property
    def height(self) -> int:
        return self.y1 - self.y0

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.width, self.height

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def slices(self) -> tuple[slice, slice]:
        """For indexing an image array: rows, then columns."""
        return slice(self.y0, self.y1), slice(self.x0, self.x1)

    def grown(self, margin: float, within: Box) -> Box:
        """This box with `margin` of its size added on each side, clipped to `within`."""
        dx, dy = math.ceil(self.width * margin), math.ceil(self.height * margin)
        return Box(self.x0 - dx, self.y0 - dy, self.x1 + dx, self.y1 + dy).clipped(within)

    def clipped(self, within: Box) -> Box:
        """The part inside `within`; its size is negative if there is none."""
        return Box(
            max(self.x0, within.x0),
            max(self.y0, within.y0),
            min(self.x1, within.x1),
            min(self.y1, within.y1),
        )

    def moved(self, dx: int, dy: int) -> Box:
        """Shifted right and down."""
        return Box(self.x0 + dx, self.y0 + dy, self.x1 + dx, self.y1 + dy)

    def scaled(self, across: float, down: float) -> Box:
        """The smallest box that covers this one once the image is scaled."""
        return Box(
            math.floor(self.x0 * across),
            math.floor(self.y0 * down),
            math.ceil(self.x1 * across),
            math.ceil(self.y1 * down),
        )

    def overlap(self, other: Box) -> int:
        """The pixels that both boxes cover."""
        shared = self.clipped(other)
        return max(shared.width, 0) * max(shared.height, 0)

    def iou(self, other: Box) -> float:
        """Intersection over union."""
        shared = self.overlap(other)
        return shared / max(self.area + other.area - shared, 1)


def frame_of(image: NDArray[Any]) -> Box:
    """The box of a whole image array."""
    return Box(0, 0, image.shape[1], image.shape[0])


def box_around(mask: NDArray[Any]) -> Box | None:
    """The tightest box around the nonzero pixels of a bool or uint8 mask."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return Box(x, y, x + width, y + height) if width else None


def outer_contours(mask: Pixels) -> list[Contour]:
    """The outer contour of each connected region of a bool or uint8 mask, largest first."""
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return sorted(contours, key=cv2.contourArea, reverse=True)


def filled(contour: Contour, size: Size) -> Pixels:
    """A uint8 image of `size`: 1 on and inside the contour, 0 elsewhere."""
    return cv2.fillPoly(np.zeros(size[::-1], np.uint8), [contour], (1,))


def evenly_spaced(ring: Points, count: int) -> Points:
    """float64 (count, 2): points at equal distances along a closed line."""
    closed = np.vstack([ring, ring[:1]])
    along = np.concatenate([[0], np.hypot(*np.diff(closed, axis=0).T).cumsum()])
    places = np.linspace(0, along[-1], count, endpoint=False)
    return np.column_stack([np.interp(places, along, values) for values in closed.T])


def iou(a: Mask, b: Mask) -> float:
    """1 if both are empty."""
    either = np.count_nonzero(a | b)
    return float(np.count_nonzero(a & b) / either) if either else 1.0


def resample(pixels: Pixels, size: Size) -> Pixels:
    """Stretch to `size` without aliasing.

    OpenCV averages areas slowly except when halving. So this halves, and leaves interpolation at
    most a factor of two, where it skips no pixel.
    """
    height, width = pixels.shape[:2]
    least, most = sorted([width / size[0], height / size[1]])
    if most <= 2:
        return cv2.resize(pixels, size)
    if least >= 2 and most <= 8 and not (width % 2 or height % 2):
        return resample(_halved(pixels), size)
    halvings = min(math.ceil(math.log2(most)) - 1, 3)
    pixels = cv2.resize(pixels, (size[0] << halvings, size[1] << halvings))
    for _ in range(halvings):
        pixels = _halved(pixels)
    return pixels


def _halved(pixels: Pixels) -> Pixels:
    return cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
