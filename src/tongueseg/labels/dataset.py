"""Labelled folders: photos under `images/`, and masks of the same names under `masks/`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tongueseg.errors import DataError
from tongueseg.files import is_clutter
from tongueseg.geometry import Mask, Pixels
from tongueseg.labels.masks import read_mask
from tongueseg.photo import read_photo
from tongueseg.photo.finding import find_photos


@dataclass(frozen=True)
class Sample:
    name: str  # the photo's path under `images/`
    photo: Path
    mask: Path | None  # None: the set has no masks, and so no tongues

    def read(self) -> tuple[Pixels, Mask]:
        pixels = read_photo(self.photo)
        return pixels, read_fitting_mask(self.mask, pixels.shape[:2])


def read_fitting_mask(path: Path | None, shape: tuple[int, ...]) -> Mask:
    """The mask for a photo of this height and width; no path gives an empty one."""
    mask = read_mask(path) if path else np.zeros(shape, bool)
    if mask.shape != shape:
        raise DataError(
            f"{path} is {mask.shape[1]}x{mask.shape[0]}, but its photo is {shape[1]}x{shape[0]}"
        )
    return mask


def stem_of(name: str) -> str:
    return Path(name).with_suffix("").as_posix()


def images_by_stem(folder: Path) -> dict[str, Path]:
    images: dict[str, Path] = {}
    for found in find_photos(folder):
        if found.problem:
            raise DataError(f"{found.path}: {found.problem}")
        if (other := images.setdefault(stem_of(found.name), found.path)) != found.path:
            raise DataError(f"{other} and {found.path} share a name: rename one of them")
    return images


def find_samples(folder: Path) -> list[Sample]:
    images, masks = folder / "images", folder / "masks"
    if not images.is_dir():
        nearby = [
            str(path.parent) for depth in ("*", "*/*") for path in folder.glob(f"{depth}/images")
        ]
        advice = (
            f"name one of {', '.join(sorted(nearby))}" if nearby else "it needs images/ and masks/"
        )
        raise DataError(f"{folder} has no images folder: {advice}")
    photos = images_by_stem(images)
    if not photos:
        raise DataError(f"there are no photos in {images}")
    labels = images_by_stem(masks) if masks.is_dir() else None
    if labels is None and (others := [p.name for p in folder.iterdir() if _may_hold_labels(p)]):
        raise DataError(
            f"{folder} has {', '.join(others)} but no masks folder: put the masks there"
        )
    if labels is not None and (
        alone := [str(photos[stem]) for stem in photos if stem not in labels]
    ):
        raise DataError(
            f"no mask in {masks} for {len(alone)} of the photos: {', '.join(alone[:10])}"
        )
    return [
        Sample(photo.relative_to(images).as_posix(), photo, labels[stem] if labels else None)
        for stem, photo in photos.items()
    ]


def _may_hold_labels(path: Path) -> bool:
    if path.is_dir():
        return path.name != "images" and not is_clutter(path.name, folder=True)
    return path.suffix.lower() in (".json", ".xml")
