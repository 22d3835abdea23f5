"""From any Pillow mode and colour space to 8-bit sRGB."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms

from tongueseg.errors import PhotoError
from tongueseg.geometry import Rgb
from tongueseg.io.photo import colour_spaces
from tongueseg.io.photo.tags import colour_space_of

Transform = Callable[[Rgb], Rgb]  # a `partial` of plain values, so that a photo can be pickled

PROFILE_CICP = re.compile(rb"cicp\0{4}(.)(.)", re.DOTALL)


def to_rgb(image: Image.Image, tagged: Image.Image) -> tuple[Rgb, Transform | None]:
    """8-bit RGB pixels, and the transform that they still need to become sRGB.

    `tagged` is the image as it was opened. The transform is slow, so it is left for the few pixels
    that get used.
    """
    space = colour_space_of(tagged)
    if image.mode == "F":
        raise PhotoError("floating-point images are not supported: save it with 8 or 16 bits")
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = _on_white(image)
    transform: Transform | None = None
    if isinstance(space, bytes):
        if image.mode in ("L", "CMYK") and (converter := _converter(space, image.mode)):
            return np.asarray(converter.apply(image)), None
        transform = partial(_by_profile, space) if _converter(space, "RGB") else None
    elif space != colour_spaces.SRGB:
        transform = partial(colour_spaces.to_srgb, space)
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB")), transform


def apply(transform: Transform | None, pixels: Rgb) -> Rgb:
    """The pixels in sRGB."""
    return transform(pixels) if transform else pixels


def _by_profile(profile: bytes, pixels: Rgb) -> Rgb:
    converter = _converter(profile, "RGB")
    assert converter
    return np.asarray(converter.apply(Image.fromarray(pixels)))


def _on_white(image: Image.Image) -> Image.Image:
    """What a viewer shows: the colours under transparent pixels are not part of the picture."""
    grey = image.mode in ("L", "LA")
    image = image.convert("LA" if grey else "RGBA")
    page = Image.new("L" if grey else "RGB", image.size, "white")
    page.paste(image, mask=image)
    return page


@lru_cache(16)
def _converter(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None if there is nothing to convert, or the profile is one that viewers ignore too."""
    for primaries, transfer in PROFILE_CICP.findall(profile):
        colour_spaces.from_cicp(primaries[0], transfer[0])  # which refuses HDR
    try:
        converter = ImageCms.buildTransform(
            BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB"
        )
    except ImageCms.PyCMSError:  # damaged, or meant for another mode
        return None
    if mode == "RGB":
        colours = (np.indices((6, 6, 6)).reshape(3, 6, 36).T * 51).astype(np.uint8)
        converted = np.asarray(converter.apply(Image.fromarray(colours)))
        if np.abs(converted.astype(int) - colours).max() <= 1:
            return None
    return converter
