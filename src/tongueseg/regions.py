"""Connected regions in the network's output, placed in the photo."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from tongueseg.geometry import Box, Logits, Pixels, frame_of

SMOOTHING = 1.5  # sigma, in the network's pixels: hides the ripple of its sub-pixel head
REACH = 5  # of that smoothing
SURE = 8.0  # a logit past which more certainty should not move an interpolated edge
BORDER = 2  # of the network's pixels, added so that a region can reach the window's edge


def outlines(logits: Logits, threshold: float = 0) -> list[Pixels]:
    """The outer contour of each region above `threshold`, largest first."""
    return _outer_rings((logits > threshold).view(np.uint8))


def _outer_rings(mask: Pixels) -> list[Pixels]:
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return sorted(contours, key=cv2.contourArea, reverse=True)


def filled(outline: Pixels, shape: tuple[int, ...]) -> Pixels:
    """uint8, 1 on and inside the outline."""
    return cv2.fillPoly(np.zeros(shape, np.uint8), [outline], (1,))


@dataclass(frozen=True, eq=False)
class Region:
    """One outline in the logits of one window of a photo."""

    logits: Logits
    outline: Pixels
    window: Box

    @cached_property
    def box(self) -> Box:
        """In the photo, to within one of the network's pixels."""
        x, y, width, height = cv2.boundingRect(self.outline)
        box = Box(x, y, x + width, y + height).scaled(*self._scale)
        return box.moved(self.window.x0, self.window.y0).clipped(self.window)

    @property
    def area(self) -> float:
        """In the photo's pixels."""
        return cv2.contourArea(self.outline) * self._scale[0] * self._scale[1]

    @cached_property
    def confidence(self) -> float:
        """The IoU that the network's own probabilities expect of this region."""
        probabilities = 0.5 + 0.5 * np.tanh(0.5 * self.logits)  # the sigmoid, without overflow
        area = cv2.countNonZero(self._inside)
        overlap = cv2.mean(probabilities, self._inside)[0] * area
        return overlap / (area + float(probabilities.sum()) - overlap)

    def runs_out_of_view(self, frame: Box) -> bool:
        """Whether it reaches an edge of its window that is not the photo's."""
        edges = zip(self.box, self.window, frame, strict=True)
        return any(own == window != photo for own, window, photo in edges)

    def trace(self) -> Pixels:
        """int32 (N, 2): x and y of edge pixels in the photo, of one piece with no holes.

        The edge is found between the network's pixels and then enlarged, so it stays smooth, and
        costs the same on a photo of any size.
        """
        left, top, width, height = cv2.boundingRect(self.outline)
        near = Box(left - REACH, top - REACH, left + width + REACH, top + height + REACH)
        near = near.clipped(frame_of(self.logits))
        depth = np.minimum(np.abs(self.logits[near.slices]), SURE)
        alone = cv2.copyTo(depth, self._inside[near.slices], -depth)
        alone = cv2.copyMakeBorder(alone, *(BORDER,) * 4, cv2.BORDER_REPLICATE)
        field = cv2.GaussianBlur(alone, (2 * REACH - 1,) * 2, SMOOTHING)
        # Smoothing can cut a thin neck or close a thin gap.
        level = min(0, float(field.max()) - 1e-3)
        x, y = (inner := outlines(field, level)[0][:, 0]).T
        wide = cv2.copyMakeBorder(field, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
        slope = np.column_stack(
            [wide[y + 1, x + 2] - wide[y + 1, x], wide[y + 2, x + 1] - wide[y, x + 1]]
        ) / np.float32(2)
        steepness = np.hypot(*slope.T)[:, None] + 1e-6
        reach = np.minimum((field[y, x, None] - level) / steepness, 1)
        edge = (inner + near[:2] - reach * slope / steepness + 0.5 - BORDER) * self._scale - 0.5
        # A polygon covers the pixels on its outline, so that runs half a pixel inside the edge.
        inward = slope / self._scale
        edge += 0.5 * inward / (np.abs(inward).max(axis=1, keepdims=True) + 1e-6)
        points = np.rint(edge).astype(np.int32).clip(0, np.array(self.window.size, np.int32) - 1)
        if min(self._scale) < 4:  # rounding may have made it touch or cross itself
            points = _outer_rings(filled(points, self.window.size[::-1]))[0][:, 0]
        traced: Pixels = points + np.array(self.window[:2], np.int32)
        return traced

    @cached_property
    def _inside(self) -> Pixels:
        return filled(self.outline, self.logits.shape)

    @property
    def _scale(self) -> tuple[float, float]:
        return self.window.width / self.logits.shape[1], self.window.height / self.logits.shape[0]
