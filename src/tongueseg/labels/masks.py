"""Mask images."""

from pathlib import Path

import numpy as np

from tongueseg.errors import DataError
from tongueseg.geometry import Mask
from tongueseg.photo import decoding

MOST_CLASSES = 16  # more levels than this come from soft edges or lossy compression


def read_mask(path: Path) -> Mask:
    """A mask with the tongue lighter than a black or transparent background, at any bit depth."""
    with decoding.naming(path):
        stored = decoding.open_image(decoding.read_file(path))
        image = decoding.load_upright(stored)
    if image.mode in ("1", "L", "F") or image.mode.startswith("I"):
        levels = np.asarray(image)
    else:
        rgba = np.asarray(image.convert("RGBA"))
        colour, alpha = rgba[..., :3].max(axis=2), rgba[..., 3]
        opaque = alpha.min() == 255
        levels = colour if opaque else (alpha if not colour.any() else np.minimum(colour, alpha))
    if levels.dtype == bool:
        return levels.astype(np.uint8).view(bool)  # Pillow stores True as 255
    distinct = np.unique(levels)
    if 2 < len(distinct) <= MOST_CLASSES and stored.format != "JPEG":
        raise DataError(
            f"{path} has {len(distinct)} levels ({', '.join(map(str, distinct))}): "
            "save it with the tongue white and all else black"
        )
    mask: Mask = levels > distinct[-1] / 2
    return mask
