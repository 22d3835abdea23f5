"""The result for one photo, and what derives from it. Large arrays are built on demand."""

import json
import os
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self, get_args

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tongueseg._utils.files import write_atomically
from tongueseg.errors import SettingError
from tongueseg.geometry import Box, Mask, Pixels, Points, Rgb, box_around
from tongueseg.inference.regions import Region, sigmoid
from tongueseg.io.drawing import draw_polygons
from tongueseg.io.jpeg import encode_jpeg
from tongueseg.io.photo import Photo
from tongueseg.io.png import encode_mask, encode_picture, encode_placed

Picture = Literal["mask", "cutout", "crop", "overlay"]

FEATHER = 0.003  # the cut-out's soft edge: a Gaussian's sigma, as a share of the tongue's size
PREVIEW_SIDE = 640


class Segmentation:
    """The tongue in one photo, or its absence. It is true if a tongue was found.

    Coordinates are pixels of the upright photo, from its top left corner.

    Attributes:
        box: x0, y0, x1, y1 around the mask, the ends exclusive; None if nothing was found.
        confidence: 0 to 1, the IoU that the network expects of its outline; 0 if there is none.
        tongue_probability: 0 to 1, the classifier's; if nothing was found, the highest that it
            gave to anything in the photo.
        tongue_count: how many tongues were seen. The rest describes the largest.
        size: the photo's width and height.
    """

    def __init__(self, photo: Photo, tongue_probability: float = 0.0) -> None:
        """A result without a tongue."""
        self.photo = photo
        self.size = photo.frame.size
        self.box: Box | None = None
        self.confidence = 0.0
        self.tongue_probability = tongue_probability
        self.tongue_count = 0
        self._region: Region | None = None
        self._contour: Points | None = None

    @classmethod
    def of_region(cls, photo: Photo, region: Region, probability: float, tongue_count: int) -> Self:
        """The model's result."""
        result = cls(photo, float(probability))
        result.confidence, result.tongue_count = float(region.confidence), tongue_count
        result._region, result._contour = region, region.trace()
        x, y, width, height = cv2.boundingRect(result._contour)
        result.box = Box(x, y, x + width, y + height)
        return result

    @classmethod
    def of_mask(cls, photo: Photo, mask: Mask, x: int = 0, y: int = 0) -> Self:
        """From an unchecked bool array that lies in the photo with its corner at `x`, `y`."""
        result = cls(photo)
        if box := box_around(mask):
            result.box, result.box_mask = box.moved(x, y), mask[box.slices].copy()
            result.confidence = result.tongue_probability = 1.0
            result.tongue_count = 1
        return result

    @property
    def found(self) -> bool:
        """Whether there is a tongue."""
        return self.box is not None

    def __bool__(self) -> bool:
        return self.found

    @cached_property
    def mask(self) -> Mask:
        """bool (H, W); all False if nothing was found."""
        return self._mask_within(self.photo.frame).view(bool)

    @cached_property
    def box_mask(self) -> Mask:
        """The part of `mask` within `box`, which is far cheaper on a large photo."""
        return self._mask_within(self.box or Box(0, 0, 0, 0)).view(bool)

    @cached_property
    def probability_map(self) -> NDArray[np.float32]:
        """float32 (H, W): each pixel's probability of being tongue, 0 outside the tongue's crop."""
        if self._region is None:
            return self.mask.astype(np.float32)
        window, probabilities = self._region.window, np.zeros(self.size[::-1], np.float32)
        probabilities[window.slices] = sigmoid(cv2.resize(self._region.logits, window.size))
        return probabilities

    @property
    def polygons(self) -> list[NDArray[np.int32]]:
        """Each piece's outline: int32 (N, 2), x and y of pixel centres. The model gives one."""
        if self.box is None:
            return []
        # Always from the mask, so that a stored outline draws just as a fresh one does.
        inside, corner = self.box_mask.view(np.uint8), self.box[:2]
        found, _ = cv2.findContours(
            inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=corner
        )
        return [cv2.approxPolyDP(c, 0.6, closed=True)[:, 0].astype(np.int32) for c in found]

    def cutout(self) -> Image.Image:
        """RGBA at the photo's size: the tongue with a soft edge, on transparent black."""
        (part, window), whole = self._cutout_part(), Image.new("RGBA", self.size)
        whole.paste(Image.fromarray(part), window[:2])
        return whole

    def crop(self) -> Image.Image | None:
        """The photo within `box`; None if nothing was found."""
        return Image.fromarray(self.photo.crop(self.box)) if self.box else None

    def overlay(self) -> Image.Image:
        """The photo with the outline drawn on it."""
        return Image.fromarray(self.overlay_array())

    def overlay_array(self) -> Rgb:
        """`overlay` as RGB uint8 (H, W, 3): on a large photo, the way through Pillow is slow."""
        pixels = self.photo.copy_of_pixels()
        draw_polygons(pixels, self.polygons)
        return pixels

    def to_dict(self) -> dict[str, Any]:
        """The result without its arrays, ready for `json.dumps`."""
        return {
            "found": self.found,
            "confidence": round(self.confidence, 4),
            "tongue_probability": round(self.tongue_probability, 4),
            "box": list(self.box) if self.box else None,
            "polygons": [polygon.tolist() for polygon in self.polygons],
            "tongue_count": self.tongue_count,
            "width": self.size[0],
            "height": self.size[1],
        }

    def to_png(self, picture: Picture = "mask") -> bytes:
        """A PNG file's content, without the photo's metadata."""
        match picture:
            case "mask":
                return encode_mask(self.mask, self.box)
            case "cutout":
                return encode_placed(*self._cutout_part(), self.size)
            case "overlay":
                return encode_picture(self.overlay_array())
            case "crop" if self.box:
                return encode_picture(self.photo.crop(self.box))
            case "crop":
                raise SettingError("no tongue was found, so there is no crop")
        raise SettingError(f"{picture!r} is not one of {', '.join(get_args(Picture))}")

    def save(self, path: str | os.PathLike[str], picture: Picture | None = None) -> None:
        """Write a file: `.png` takes the mask, `.jpg` the overlay and `.json` `to_dict()`.

        `picture` chooses another: "mask", "cutout", "crop" or "overlay". Folders are created.
        """
        match Path(path).suffix.lower(), picture:
            case ".png", _:
                content = self.to_png(picture or "mask")
            case ".jpg" | ".jpeg", None | "overlay":
                content = encode_jpeg(self.overlay_array())
            case ".jpg" | ".jpeg", "crop" if self.box:
                content = encode_jpeg(self.photo.crop(self.box))
            case ".json", None:
                content = json.dumps(self.to_dict()).encode()
            case _:
                raise SettingError(
                    f"cannot save {picture or 'a result'} as {os.fspath(path)}: use .png for any "
                    "picture, .jpg for an overlay or a found tongue's crop, or .json"
                )
        write_atomically(Path(path), content)

    def __repr__(self) -> str:
        return (
            f"Segmentation(found={self.found}, confidence={self.confidence:.3f}, "
            f"tongue_probability={self.tongue_probability:.3f}, "
            f"box={self.box and tuple(self.box)}, tongue_count={self.tongue_count})"
        )

    def _repr_png_(self) -> bytes:
        """What a notebook shows."""
        frame, scale = self.photo.frame, min(PREVIEW_SIDE / max(self.size), 1)
        pixels = self.photo.view(frame, frame.scaled(scale, scale).size)[0].copy()
        if self.tongue_count != 1:
            caption = f"largest of {self.tongue_count} tongues" if self.found else "no tongue"
            cv2.rectangle(pixels, (0, 0), (16 + 11 * len(caption), 30), (0, 0, 0), cv2.FILLED)
            cv2.putText(pixels, caption, (8, 21), 0, 0.6, (255, 255, 255), 1, cv2.LINE_AA)
        draw_polygons(pixels, [polygon * scale for polygon in self.polygons])
        return encode_picture(pixels)

    def _cutout_part(self) -> tuple[Pixels, Box]:
        """RGBA, and its place in the photo. All the rest is transparent."""
        if not self.box:
            return np.zeros((1, 1, 4), np.uint8), Box(0, 0, 1, 1)
        sigma = max(FEATHER * max(self.box.size), 0.7)
        window = self.box.grown((4 * sigma + 1) / min(self.box.size), self.photo.frame)
        alpha = cv2.GaussianBlur(self._mask_within(window) * 255, (0, 0), sigma)
        rgba = cv2.cvtColor(self.photo.crop(window), cv2.COLOR_RGB2RGBA)
        return cv2.copyTo(cv2.insertChannel(alpha, rgba, 3), alpha), window

    def _mask_within(self, window: Box) -> Pixels:
        """uint8, 1 on the tongue. `window` contains `box`."""
        mask = np.zeros(window.size[::-1], np.uint8)
        if self._contour is not None:
            cv2.fillPoly(mask, [self._contour], (1,), offset=(-window.x0, -window.y0))
        elif self.box:
            mask[self.box.moved(-window.x0, -window.y0).slices] = self.box_mask
        return mask
