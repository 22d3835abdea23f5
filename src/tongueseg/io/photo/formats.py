"""Which files are photos."""

import re
from pathlib import Path

PILLOW_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "WEBP", "TIFF", "AVIF")
SUFFIXES = frozenset(
    ".jpg .jpeg .jpe .jfif .mpo .png .bmp .gif .webp .tif .tiff .avif .heic .heif .hif".split()  # noqa: SIM905
)
# Most of these are TIFF files, of which Pillow would read the thumbnail.
RAW_SUFFIXES = frozenset(".arw .cr2 .cr3 .dng .nef .orf .pef .raf .rw2 .srw".split())  # noqa: SIM905

HEIF_SIGNATURE = re.compile(rb"....ftyp(he[iv][cxms]|m[is]f1)", re.DOTALL)
SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|BM....\0\0\0\0|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|....ftypavi[fs]|"
    + HEIF_SIGNATURE.pattern,
    re.DOTALL,
)


def looks_like_photo(path: Path) -> bool:
    """Whether the name or, failing that, the first bytes say so."""
    if path.suffix.lower() in SUFFIXES | RAW_SUFFIXES:
        return True
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return SIGNATURE.match(file.read(16)) is not None
    except OSError:
        return False
