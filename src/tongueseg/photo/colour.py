"""From any Pillow mode and ICC profile to 8-bit sRGB."""

from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms

from tongueseg.errors import PhotoError
from tongueseg.geometry import Pixels

Transform = ImageCms.ImageCmsTransform


def to_rgb(image: Image.Image) -> tuple[Pixels, Transform | None]:
    """8-bit RGB pixels, and the transform that they still need to become sRGB.

    The transform is slow, so it is left for the few pixels that get used.
    """
    profile = image.info.get("icc_profile")
    if image.mode == "F":
        raise PhotoError("floating-point images are not supported: save it with 8 or 16 bits")
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = _on_white(image)
    if image.mode in ("L", "CMYK") and (transform := _to_srgb(profile, image.mode)):
        return np.asarray(transform.apply(image)), None
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB")), _to_srgb(profile)


def apply(transform: Transform | None, pixels: Pixels) -> Pixels:
    return np.asarray(transform.apply(Image.fromarray(pixels))) if transform else pixels


def _on_white(image: Image.Image) -> Image.Image:
    """What a viewer shows: the colours under transparent pixels are not part of the picture."""
    grey = image.mode in ("L", "LA")
    image = image.convert("LA" if grey else "RGBA")
    page = Image.new("L" if grey else "RGB", image.size, "white")
    page.paste(image, mask=image)
    return page


@lru_cache(16)
def _to_srgb(profile: bytes | None, mode: str = "RGB") -> Transform | None:
    """None if there is nothing to convert, or the profile is one that viewers ignore too."""
    if not profile:
        return None
    try:
        transform = ImageCms.buildTransform(
            BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB"
        )
    except ImageCms.PyCMSError:  # damaged, or meant for another mode
        return None
    if mode == "RGB":
        colours = (np.indices((6, 6, 6)).reshape(3, 6, 36).T * 51).astype(np.uint8)
        if np.abs(apply(transform, colours).astype(int) - colours).max() <= 1:
            return None
    return transform
