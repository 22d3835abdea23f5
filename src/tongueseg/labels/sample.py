"""A photo with its label."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from tongueseg.errors import DataError
from tongueseg.geometry import Mask, Pixels, frame_of
from tongueseg.labels.annotation import Annotation, Truth
from tongueseg.labels.formats import labelme
from tongueseg.photo import Photo, decoding


@dataclass(frozen=True)
class Sample:
    name: str  # the photo's path within its set
    photo: Path  # or that of the LabelMe file that holds it
    label: Annotation | None  # None: known to show no tongue
    split: str = ""
    group: str = ""  # shared by a patient's photos, and by copies of one
    as_stored: bool = False  # labelled before the photo's EXIF rotation
    has_tongue: bool | None = None  # None until the set has been checked
    checksum: str = ""  # of the photo and its mask, once checked

    def content(self) -> bytes:
        if self.label and self.label.source == self.photo:
            return labelme.photo_in(self.photo)
        with decoding.naming(self.photo):
            return decoding.read_file(self.photo)

    def open(self, content: bytes | None = None) -> Photo:
        content = content or self.content()
        with decoding.naming(self.photo):
            return Photo(content)

    def truth(self, photo: Photo) -> Truth:
        return fitted(self.label, photo, self.as_stored)

    def read(self) -> tuple[Pixels, Mask]:
        photo = self.open()
        return photo.pixels, self.truth(photo).mask


def fitted(label: Annotation | None, photo: Photo, as_stored: bool = False) -> Truth:
    """The label on the upright photo. One that has the shape of the stored pixels is turned."""
    size = photo.frame.size
    if label is None:
        return Truth(np.zeros(size[::-1], bool))
    stored = size[::-1] if 5 <= photo.orientation <= 8 else size
    # The stated size first: painting at a wrong one may take far more memory than the photo.
    found = label.size if label.size not in (size, stored) else None
    if not found:
        truth = label.truth(stored if as_stored else size)
        found = frame_of(truth.mask).size
        if found == stored and (as_stored or stored != size):
            mask, ignored = truth
            turned = None if ignored is None else _upright(ignored, photo)
            return Truth(_upright(mask, photo), turned)
        if found == size:
            return truth
    raise DataError(f"{label} is {found[0]}x{found[1]}, but its photo is {size[0]}x{size[1]}")


def _upright(mask: Mask, photo: Photo) -> Mask:
    return np.array(decoding.upright(Image.fromarray(mask.view(np.uint8)), photo.orientation), bool)
