"""Connected regions in the network's output, placed in the photo."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from tongueseg.geometry import Box, Logits, Pixels

SMOOTHING = 1.5  # sigma, in the network's pixels: hides the ripple of its sub-pixel head
SURE = 8.0  # a logit past which more certainty should not move an interpolated edge


def outlines(logits: Logits, threshold: float = 0) -> list[Pixels]:
    """The outer contour of each region above `threshold`, largest first."""
    above = (logits > threshold).view(np.uint8)
    contours, _ = cv2.findContours(above, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return sorted(contours, key=cv2.contourArea, reverse=True)


def filled(outline: Pixels, like: Logits) -> Pixels:
    """uint8, 1 on and inside the outline."""
    return cv2.drawContours(np.zeros(like.shape, np.uint8), [outline], 0, (1,), cv2.FILLED)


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
        probabilities = 1 / (1 + np.exp(-np.clip(self.logits, -20, 20)))
        overlap = (probabilities * self._inside).sum()
        return float(overlap / (self._inside.sum() + probabilities.sum() - overlap))

    def render(self) -> Pixels:
        """uint8 at the window's size, 1 on the region: one piece, with no holes.

        The logits are enlarged before the threshold, which is what keeps the edge smooth.
        """
        depth = np.minimum(np.abs(self.logits), SURE)
        alone = cv2.GaussianBlur(np.where(self._inside, depth, -depth), (0, 0), SMOOTHING)
        enlarged = cv2.resize(alone, self.window.size)
        # Smoothing and resizing can cut a thin neck or close a thin gap.
        pieces = outlines(enlarged, min(0, float(enlarged.max()) - 1e-3))
        return filled(pieces[0], enlarged)

    @cached_property
    def _inside(self) -> Pixels:
        return filled(self.outline, self.logits)

    @property
    def _scale(self) -> tuple[float, float]:
        return self.window.width / self.logits.shape[1], self.window.height / self.logits.shape[0]
