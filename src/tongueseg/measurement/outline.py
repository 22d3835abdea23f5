"""The tongue's region and its outline, from any mask."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from tongueseg.errors import MeasureError
from tongueseg.geometry import Box, Mask, Pixels, Points, box_around, evenly_spaced

POINTS = 512
MIN_AREA = 100  # pixels
SPECK = 0.05  # of the largest piece's area


@dataclass(frozen=True, eq=False)
class Tongue:
    """A mask's geometry, in the photo's pixels."""

    box: Box
    inside: Pixels  # uint8, 1 on the tongue, within the box
    edges: list[Points]  # each piece's edge pixels in the photo, the largest piece's first
    area: int
    centre: Points

    @property
    def size(self) -> float:
        """The side of a square of its area."""
        return float(self.area**0.5)

    @cached_property
    def outline(self) -> Points:
        """Evenly spaced points round the largest piece, without the pixels' steps."""
        edge = self.edges[0]
        sigma = max(POINTS / len(edge), 1.5)
        return evenly_spaced(smoothed(evenly_spaced(edge, POINTS), sigma), POINTS)


def tongue_in(mask: Mask, corner: tuple[int, int] = (0, 0)) -> Tongue:
    """`corner` is the mask's place in the photo. Specks apart from the tongue are left out."""
    if box := box_around(mask):
        inside: Pixels = mask[box.slices].astype(np.uint8)
        box = box.moved(*corner)
        found, _ = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        pieces = sorted(found, key=cv2.contourArea, reverse=True)
        kept = [p for p in pieces if cv2.contourArea(p) >= SPECK * cv2.contourArea(pieces[0])]
        if len(kept) < len(pieces):
            inside &= cv2.drawContours(np.zeros_like(inside), kept, -1, (1,), cv2.FILLED)
            return tongue_in(inside.view(bool), box[:2])
        moments = cv2.moments(inside, binaryImage=True)
        if (area := int(moments["m00"])) >= MIN_AREA and cv2.contourArea(pieces[0]) >= area / 50:
            centre = np.array([moments["m10"], moments["m01"]]) / area + box[:2]
            return Tongue(box, inside, [piece[:, 0] + box[:2] for piece in kept], area, centre)
    raise MeasureError(f"the mask has no tongue to measure: it needs {MIN_AREA} pixels in a patch")


def smoothed(ring: Points, sigma: float) -> Points:
    """A closed line under a Gaussian whose sigma is in its points."""
    gain = np.exp(-2 * (np.pi * sigma * np.fft.rfftfreq(len(ring))) ** 2)
    return np.fft.irfft(np.fft.rfft(ring, axis=0) * gain[:, None], len(ring), axis=0)


def directions(angle: float) -> Points:
    """Columns: across the tongue, to the right if it is upright; and along it, to the tip."""
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    return np.array([[cos, -sin], [sin, cos]])
