"""A photo with its label."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tongueseg.geometry import Mask, Rgb
from tongueseg.io.photo import Photo, decoding
from tongueseg.labels.annotation import Annotation, Truth
from tongueseg.labels.fitting import Placement, place
from tongueseg.labels.formats import labelme


@dataclass(frozen=True)
class Sample:
    """One photo of a labelled set. Nothing is read until it is asked for."""

    name: str  # the photo's path within its set
    photo: Path  # or that of the LabelMe file that holds it
    label: Annotation | None  # None: known to show no tongue
    split: str = ""
    group: str = ""  # shared by a patient's photos, and by copies of one
    placement: Placement | None = None  # None until the set has been checked
    has_tongue: bool | None = None  # likewise
    checksum: str = ""  # of the photo and its mask, once checked

    def content(self) -> bytes:
        """The encoded photo."""
        if self.label and self.label.source == self.photo:
            return labelme.photo_in(self.photo)
        with decoding.naming(self.photo):
            return decoding.read_file(self.photo)

    def open(self, content: bytes | None = None) -> Photo:
        """The photo, from `content` if that has been read already."""
        content = content or self.content()
        with decoding.naming(self.photo):
            return Photo(content)

    def truth(self, photo: Photo) -> Truth:
        """The label on the upright photo."""
        if self.label is None:
            return Truth(np.zeros(photo.frame.size[::-1], bool))
        return place(self.label, photo.frame.size, photo.orientation, self.placement).truth

    def read(self) -> tuple[Rgb, Mask]:
        """The upright photo, RGB uint8 (H, W, 3), and its mask, bool (H, W)."""
        photo = self.open()
        return photo.pixels, self.truth(photo).mask
