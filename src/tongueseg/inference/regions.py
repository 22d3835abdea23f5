"""Connected regions in the network's output, placed in the photo."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from tongueseg.geometry import (
    Box,
    Contour,
    Logits,
    Pixels,
    Points,
    filled,
    frame_of,
    outer_contours,
)

SMOOTHING_SIGMA = 1.5  # in network pixels: hides the ripple of the sub-pixel head
SMOOTHING_RADIUS = 5
MAX_LOGIT = 8.0  # more certainty than this should not move an interpolated edge
BORDER = 2  # network pixels, added so that a region can reach the window's edge


def sigmoid(logits: Logits) -> Pixels:
    """Probabilities from logits, without overflow."""
    probabilities: Pixels = 0.5 + 0.5 * np.tanh(0.5 * logits)
    return probabilities


def regions_in(logits: Logits, window: Box, threshold: float = 0) -> list[Region]:
    """The connected regions above `threshold`, largest first. `logits` covers `window`."""
    return [Region(logits, contour, window) for contour in outer_contours(logits > threshold)]


@dataclass(frozen=True, eq=False)
class Region:
    """One connected region of the logits of one window of a photo."""

    logits: Logits
    contour: Contour
    window: Box

    @cached_property
    def box(self) -> Box:
        """In the photo, to within one of the network's pixels."""
        x, y, width, height = cv2.boundingRect(self.contour)
        box = Box(x, y, x + width, y + height).scaled(*self._scale)
        return box.moved(self.window.x0, self.window.y0).clipped(self.window)

    @property
    def area(self) -> float:
        """In the photo's pixels."""
        return cv2.contourArea(self.contour) * self._scale[0] * self._scale[1]

    @property
    def peak(self) -> float:
        """Its highest logit."""
        x, y, width, height = cv2.boundingRect(self.contour)
        within = np.s_[y : y + height, x : x + width]
        return cv2.minMaxLoc(self.logits[within], self._inside[within])[1]

    @cached_property
    def confidence(self) -> float:
        """The IoU that the network's own probabilities expect of this region."""
        probabilities = sigmoid(self.logits)
        area = cv2.countNonZero(self._inside)
        overlap = cv2.mean(probabilities, self._inside)[0] * area
        return overlap / (area + cv2.sumElems(probabilities)[0] - overlap)

    def runs_out_of_view(self, frame: Box) -> bool:
        """Whether it reaches an edge of its window that is not the photo's."""
        edges = zip(self.box, self.window, frame, strict=True)
        return any(own == window != photo for own, window, photo in edges)

    def trace(self) -> Points:
        """int32 (N, 2): x and y of edge pixels in the photo, of one piece with no holes.

        The edge is found between the network's pixels and then enlarged, so it stays smooth, and
        costs the same on a photo of any size.
        """
        left, top, width, height = cv2.boundingRect(self.contour)
        near = Box(
            left - SMOOTHING_RADIUS,
            top - SMOOTHING_RADIUS,
            left + width + SMOOTHING_RADIUS,
            top + height + SMOOTHING_RADIUS,
        )
        near = near.clipped(frame_of(self.logits))
        depth = np.minimum(np.abs(self.logits[near.slices]), MAX_LOGIT)
        alone = cv2.copyTo(depth, self._inside[near.slices], -depth)
        alone = cv2.copyMakeBorder(alone, *(BORDER,) * 4, cv2.BORDER_REPLICATE)
        field = cv2.GaussianBlur(alone, (2 * SMOOTHING_RADIUS - 1,) * 2, SMOOTHING_SIGMA)
        # Smoothing can cut a thin neck or close a thin gap.
        level = min(0, float(field.max()) - 1e-3)
        x, y = (inner := outer_contours(field > level)[0][:, 0]).T
        wide = cv2.copyMakeBorder(field, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
        slope = np.column_stack(
            [wide[y + 1, x + 2] - wide[y + 1, x], wide[y + 2, x + 1] - wide[y, x + 1]]
        ) / np.float32(2)
        steepness = np.hypot(*slope.T)[:, None] + 1e-6
        reach = np.minimum((field[y, x, None] - level) / steepness, 1)
        edge = (inner + near[:2] - reach * slope / steepness + 0.5 - BORDER) * self._scale - 0.5
        # A polygon covers the pixels on its outline, so that runs half a pixel inside the edge.
        inward = slope / self._scale
        edge += 0.5 * inward / (np.maximum(*np.abs(inward).T)[:, None] + 1e-6)
        last = np.array(self.window.size, np.int32) - 1
        points = np.minimum(np.rint(edge).astype(np.int32).clip(0), last)
        if min(self._scale) < 4:  # rounding may have made it touch or cross itself
            points = outer_contours(filled(points, self.window.size))[0][:, 0]
        traced: Points = points + np.array(self.window[:2], np.int32)
        return traced

    @cached_property
    def _inside(self) -> Pixels:
        return filled(self.contour, frame_of(self.logits).size)

    @property
    def _scale(self) -> tuple[float, float]:
        return self.window.width / self.logits.shape[1], self.window.height / self.logits.shape[0]
