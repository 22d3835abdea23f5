"""What a photo's metadata says of its time, its orientation and its colours."""

import re
import warnings
from contextlib import suppress
from datetime import datetime

from PIL import ExifTags, Image

from tongueseg.io.photo.colour_spaces import ADOBE_RGB, SRGB, ColourSpace, from_cicp

CICP = "cicp"  # in an image's `info`: the numbers of its primaries and transfer curve, by H.273
EXIF_KEYS = ("exif", "Raw profile type exif")
# Pillow reads neither.
PNG_CICP = re.compile(rb"\0\0\0\x04cICP(.)(.)|IDAT", re.DOTALL)
AVIF_CICP = re.compile(rb"colrnclx\0(.)\0(.)|mdat", re.DOTALL)
UNCALIBRATED = 0xFFFF
USUAL_GAMMA = 1 / 2.2  # what PNG writers state for sRGB


def note_cicp(image: Image.Image, content: bytes) -> None:
    """Put the code points of a PNG or AVIF file's header into the image's `info`."""
    pattern = {"PNG": PNG_CICP, "AVIF": AVIF_CICP}.get(image.format or "")
    if pattern and (found := pattern.search(content)) and found[1]:
        image.info[CICP] = found[1][0], found[2][0]


def orientation_of(image: Image.Image) -> int:
    """EXIF's, 1 to 8. Viewers show a photo with damaged EXIF as it is stored."""
    with suppress(Exception):
        return int(_exif_of(image).get(ExifTags.Base.Orientation, 1))
    return 1


def capture_time(image: Image.Image) -> str | None:
    """EXIF's, as ISO 8601, with its offset from UTC if that is stated. None if there is none."""
    with suppress(Exception):
        tags = _exif_of(image).get_ifd(ExifTags.IFD.Exif)
        stated = tags.get(ExifTags.Base.DateTimeOriginal) or tags[ExifTags.Base.DateTimeDigitized]
        time = datetime(*map(int, re.findall(r"\d+", stated)[:6]))  # type: ignore[arg-type]
        offset = re.match(r"[-+]\d\d:\d\d", str(tags.get(ExifTags.Base.OffsetTimeOriginal)))
        return time.isoformat() + (offset[0] if offset else "")
    return None


def colour_space_of(image: Image.Image) -> ColourSpace | bytes:
    """The stated colour space or ICC profile; sRGB if there is neither."""
    info = image.info
    if image.format == "PNG" and CICP in info:  # only here does it outrank a profile
        return from_cicp(*info[CICP])
    if profile := info.get("icc_profile"):
        return bytes(profile)
    if nclx := info.get("nclx_profile"):
        stated = from_cicp(nclx["color_primaries"], nclx["transfer_characteristics"])
    elif CICP in info:
        stated = from_cicp(*info[CICP])
    else:
        stated = _by_png_chunks(image)
    return ADOBE_RGB if stated == SRGB and _is_adobe_rgb(image) else stated


def _by_png_chunks(image: Image.Image) -> ColourSpace:
    if image.format != "PNG" or "srgb" in image.info:
        return SRGB
    stated, gamma = image.info.get("chromaticity", ()), image.info.get("gamma") or USUAL_GAMMA
    space = SRGB
    if len(stated) == len(SRGB.chromaticities) and min(stated) > 0:
        is_srgb = all(abs(a - b) < 0.005 for a, b in zip(stated, SRGB.chromaticities, strict=True))
        space = SRGB if is_srgb else ColourSpace(tuple(stated), 1 / gamma)
    return space if abs(gamma - USUAL_GAMMA) < 0.01 else space._replace(gamma=1 / gamma)


def _is_adobe_rgb(image: Image.Image) -> bool:
    """Cameras say so by the interoperability index "R03", or by a colour space of 2."""
    with suppress(Exception):
        exif = _exif_of(image)
        stated = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ColorSpace)
        if stated != UNCALIBRATED:
            return stated == 2
        with warnings.catch_warnings(action="ignore"):  # of a table that ends a few bytes early
            interoperability = exif.get_ifd(ExifTags.IFD.Interop)
        return interoperability.get(ExifTags.Interop.InteropIndex) == "R03"
    return False


def _exif_of(image: Image.Image) -> Image.Exif:
    """Pillow falls back on XMP's orientation, which editors leave stale and viewers ignore."""
    without_xmp = Image.Image()
    without_xmp.info = {key: image.info[key] for key in EXIF_KEYS if key in image.info}
    return without_xmp.getexif()
