"""Writing PNG. Pillow and OpenCV take several times as long, in filters and in plain zlib."""

import struct

import numpy as np

from tongueseg.geometry import Box, Mask, Pixels, Size, frame_of

try:
    from isal import isal_zlib as zlib
except ModuleNotFoundError:  # it has no wheel for Windows on ARM
    import zlib  # type: ignore[no-redef]

UP = 2  # the filter that stores a row's difference from the one above
GREY, COLOUR_TYPES = 0, {3: 2, 4: 6}  # by channels


def encode_mask(mask: Mask, box: Box | None = None) -> bytes:
    """1-bit. If `box` is given, nothing outside its rows is looked at."""
    top, bottom = (box.y0, box.y1) if box else (0, len(mask))
    return _encode(np.packbits(mask[top:bottom], axis=1), top, frame_of(mask).size, 1, GREY)


def encode_picture(pixels: Pixels, cicp: tuple[int, int] | None = None) -> bytes:
    """uint8 RGB or RGBA. If not sRGB, `cicp` has H.273's numbers of its primaries and curve."""
    rows = pixels.reshape(len(pixels), -1)
    tags = [(b"cICP", bytes([*cicp, 0, 1]))] if cicp else []
    return _encode(rows, 0, frame_of(pixels).size, 8, COLOUR_TYPES[pixels.shape[2]], *tags)


def _encode(
    band: Pixels, top: int, size: Size, bits: int, colour_type: int, *tags: tuple[bytes, bytes]
) -> bytes:
    """`band` holds the bytes of some rows from `top` on. The other rows are zero."""
    height, bottom = size[1], top + len(band)
    rows = np.zeros((height, 1 + band.shape[1]), np.uint8)
    rows[top, 1:] = band[0]
    np.subtract(band[1:], band[:-1], out=rows[top + 1 : bottom, 1:])
    rows[top + 1 : bottom, 0] = UP
    header = struct.pack(">2I5B", *size, bits, colour_type, 0, 0, 0)
    chunks = (b"IHDR", header), *tags, (b"IDAT", zlib.compress(rows.data, 1)), (b"IEND", b"")
    pieces = [b"\x89PNG\r\n\x1a\n"]
    for kind, content in chunks:
        checksum = zlib.crc32(content, zlib.crc32(kind))
        pieces += [len(content).to_bytes(4), kind, content, checksum.to_bytes(4)]
    return b"".join(pieces)
