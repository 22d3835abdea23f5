"""The answer for one photo, and what derives from it. Large arrays are built on demand."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tongueseg.geometry import Box, Mask, Pixels
from tongueseg.photo import Photo
from tongueseg.png import encode_picture
from tongueseg.regions import Region

OUTLINE_COLOUR = (0, 255, 140)
FEATHER = 0.003  # the cut-out's soft edge: a Gaussian's sigma, as a share of the tongue's size
PREVIEW_SIDE = 640


class Segmentation:
    """Coordinates are pixels of the upright photo, from its top left corner.

    `found`: whether there is a tongue.
    `confidence`: 0 to 1. If nothing was found, that of the likeliest rejected candidate.
    `tongue_count`: how many tongues were seen. The rest describes the largest.
    `size`: the photo's width and height.
    """

    def __init__(
        self, photo: Photo, region: Region | None, confidence: float, tongue_count: int
    ) -> None:
        self.found = region is not None
        self.confidence = confidence
        self.tongue_count = tongue_count
        self.size = photo.frame.size
        self.box: Box | None = None
        """x0, y0, x1, y1 around the mask, the ends exclusive; None if nothing was found."""
        self._photo = photo
        self._outline = region.trace() if region else np.zeros((0, 2), np.int32)
        self._mask: Mask | None = None
        if region:
            x, y, width, height = cv2.boundingRect(self._outline)
            self.box = Box(x, y, x + width, y + height)

    @property
    def mask(self) -> Mask:
        """bool, height x width; all False if nothing was found."""
        if self._mask is None:
            self._mask = self._mask_within(self._photo.frame).view(bool)
        return self._mask

    @property
    def polygons(self) -> list[NDArray[np.int32]]:
        """The outline as one (N, 2) array of x, y pixel centres; an empty list if none."""
        if self.box is None:
            return []
        return [cv2.approxPolyDP(self._outline, 0.6, closed=True)[:, 0].astype(np.int32)]

    def cutout(self) -> Image.Image:
        """RGBA at the photo's size: the tongue with a soft edge, on transparent black."""
        return Image.fromarray(self.cutout_array()).copy()  # or it would be read-only

    def crop(self) -> Image.Image | None:
        """The photo within `box`; None if nothing was found."""
        return Image.fromarray(self.crop_array()) if self.box else None

    def overlay(self) -> Image.Image:
        """The photo with the outline drawn on it."""
        return Image.fromarray(self.overlay_array())

    # For encoders: on a large photo, the way through Pillow and back costs as much as they do.

    def cutout_array(self) -> Pixels:
        cutout = np.zeros((*self.size[::-1], 4), np.uint8)
        if self.box:
            window = self.box.grown(0.1, self._photo.frame)
            sigma = max(FEATHER * max(self.box.size), 0.7)
            alpha = cv2.GaussianBlur(self._mask_within(window) * 255, (0, 0), sigma)
            rgba = cv2.cvtColor(self._photo.crop(window), cv2.COLOR_RGB2RGBA)
            rgba[..., 3] = alpha
            cv2.copyTo(rgba, alpha, cutout[window.slices])
        return cutout

    def crop_array(self) -> Pixels:
        assert self.box
        return self._photo.crop(self.box)

    def overlay_array(self) -> Pixels:
        return self._outlined(self._photo.pixels.copy())

    def __repr__(self) -> str:
        box = self.box and tuple(self.box)
        return (
            f"Segmentation(found={self.found}, confidence={self.confidence:.3f}, "
            f"box={box}, tongue_count={self.tongue_count})"
        )

    def _repr_png_(self) -> bytes:
        """What a notebook shows."""
        scale = min(PREVIEW_SIDE / max(self.size), 1)
        pixels, _ = self._photo.view(self._photo.frame, self._photo.frame.scaled(scale, scale).size)
        if self.tongue_count != 1:
            caption = f"largest of {self.tongue_count} tongues" if self.found else "no tongue"
            cv2.rectangle(pixels, (0, 0), (16 + 11 * len(caption), 30), (0, 0, 0), cv2.FILLED)
            cv2.putText(pixels, caption, (8, 21), 0, 0.6, (255, 255, 255), 1, cv2.LINE_AA)
        return encode_picture(self._outlined(pixels))

    def _mask_within(self, window: Box) -> Pixels:
        mask = np.zeros(window.size[::-1], np.uint8)
        if self.box:
            cv2.fillPoly(mask, [self._outline], (1,), offset=(-window.x0, -window.y0))
        return mask

    def _outlined(self, pixels: Pixels) -> Pixels:
        scale = pixels.shape[1] / self.size[0]
        lines = [np.round(polygon * scale).astype(np.int32) for polygon in self.polygons]
        thickness = max(round(max(pixels.shape) / 500), 1)
        cv2.polylines(pixels, lines, True, OUTLINE_COLOUR, thickness, cv2.LINE_AA)
        return pixels
