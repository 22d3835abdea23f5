"""A mask, packed small enough to keep in the journal."""

import base64
import zlib
from typing import Any, NamedTuple

import numpy as np

from tongueseg.geometry import Box, Mask, Size, box_around
from tongueseg.inference.segmentation import Segmentation
from tongueseg.io.photo import Photo
from tongueseg.labels.painting import placed


class Outline(NamedTuple):
    """Exactly which pixels of an upright photo are tongue. Without a `box`, none is."""

    box: Box | None = None
    bits: str = ""  # the pixels within the box, row by row: deflated, in base64

    @classmethod
    def of(cls, mask: Mask, x: int = 0, y: int = 0) -> Outline:
        """From a bool array (H, W) that lies in the photo with its corner at `x`, `y`."""
        if not (box := box_around(mask)):
            return cls()
        deflated = zlib.compress(np.packbits(mask[box.slices], axis=1).tobytes(), 1)
        return cls(box.moved(x, y), base64.b64encode(deflated).decode())

    @classmethod
    def of_result(cls, result: Segmentation) -> Outline:
        """The model's, or any other."""
        return cls.of(result.box_mask, *result.box[:2]) if result.box else cls()

    def on(self, photo: Photo) -> Segmentation:
        """As a result, which can make the masks and pictures."""
        return (
            Segmentation.of_mask(photo, self.box_mask(), *self.box[:2])
            if self.box
            else Segmentation(photo)
        )

    @classmethod
    def from_json(cls, stored: list[Any]) -> Outline:
        """From what `json` makes of one."""
        return cls(stored[0] and Box(*stored[0]), stored[1])

    def box_mask(self) -> Mask:
        """bool, of the box's height and width."""
        if not self.box:
            return np.zeros((0, 0), bool)
        rows = np.frombuffer(zlib.decompress(base64.b64decode(self.bits)), np.uint8)
        return np.unpackbits(rows.reshape(self.box.height, -1), 1, self.box.width).view(bool)

    def mask(self, size: Size) -> Mask:
        """bool (H, W), for a photo of this width and height."""
        return placed(self.box_mask(), *(self.box or (0, 0))[:2], size)
