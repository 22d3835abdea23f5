"""Mask images."""

from pathlib import Path

import numpy as np

from tongueseg.errors import DataError
from tongueseg.geometry import Mask
from tongueseg.photo import decoding

MOST_CLASSES = 16  # more colours than this come from soft edges or lossy compression


def read_mask(path: Path) -> Mask:
    """A mask with the tongue on a black or transparent background, at any bit depth."""
    with decoding.naming(path):
        stored = decoding.open_image(decoding.read_file(path))
        image = decoding.load_upright(stored)
    if image.mode in ("1", "L", "F") or image.mode.startswith("I"):
        levels = np.asarray(image.convert("L") if image.mode == "1" else image)
        colours = len(np.unique(levels))
    else:
        image = image.convert("RGBA")
        rgba = np.asarray(image)
        levels = rgba[..., 3] if rgba[..., 3].min() < 255 else rgba[..., :3].max(axis=2)
        colours = len(image.getcolors(MOST_CLASSES) or ())
    if 2 < colours <= MOST_CLASSES and stored.format != "JPEG":
        raise DataError(
            f"{path} has {colours} colours: save it with the tongue white and all else black"
        )
    mask: Mask = levels > levels.max() / 2
    return mask
