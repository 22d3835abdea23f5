"""The tongue at one fixed size, so that no figure depends on the photo's resolution."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from tongueseg.geometry import Box, Mask, Pixels, Points, frame_of
from tongueseg.io.photo import Photo
from tongueseg.measurement.outline import Tongue

SIZE = 160  # the side of a square of the tongue's area
SURROUNDINGS = 0.2  # of its box, on each side
LONGEST_SIDE = 1024  # reached only by a mask that is long and thin, or in pieces far apart


@dataclass(frozen=True, eq=False)
class View:
    """The tongue with its surroundings, scaled to an area of `SIZE` squared."""

    pixels: Pixels  # sRGB
    mask: Mask
    window: Box  # in the photo
    detail: Pixels  # the same at twice the size

    @cached_property
    def detail_mask(self) -> Pixels:
        """uint8, 1 on the tongue in `detail`."""
        doubled = cv2.resize(self.mask * np.uint8(255), frame_of(self.detail).size)
        return (doubled > 127).view(np.uint8)

    @property
    def scale(self) -> Points:
        """Its pixels for each of the photo's, across and down."""
        return np.asarray(np.divide(frame_of(self.mask).size, self.window.size))

    def placed(self, points: Points) -> Points:
        """Points of the photo, in this view."""
        return np.asarray((points - self.window[:2] + 0.5) * self.scale - 0.5)

    def in_photo(self, points: Points, enlarged: int = 1) -> Points:
        """The reverse of `placed`, for points of this view or of an enlargement of it."""
        return np.asarray((points + 0.5) / (enlarged * self.scale) - 0.5 + self.window[:2])


def view_of(photo: Photo, tongue: Tongue) -> View:
    """Cut and scale the photo and the mask alike."""
    window = tongue.box.grown(SURROUNDINGS, photo.frame)
    scale = min(SIZE / tongue.size, LONGEST_SIDE / max(window.size))
    size = max(round(window.width * scale), 2), max(round(window.height * scale), 2)
    # By way of twice the size, where the photo's own resampling no longer shows.
    pixels, window = photo.view(window, (2 * size[0], 2 * size[1]))
    mask = np.zeros(window.size[::-1], np.uint8)
    mask[tongue.box.moved(-window.x0, -window.y0).slices] = tongue.inside * np.uint8(255)
    halved = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    return View(halved, cv2.resize(mask, size) > 127, window, pixels)
