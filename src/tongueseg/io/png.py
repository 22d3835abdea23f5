"""Writing PNG. Pillow and OpenCV take several times as long, in filters and in plain zlib."""

import struct
from collections.abc import Iterator, Sequence

import numpy as np

from tongueseg.geometry import Box, Mask, Pixels, Size, frame_of

try:
    from isal import isal_zlib as zlib
except ModuleNotFoundError:  # it has no wheel for Windows on ARM
    import zlib  # type: ignore[no-redef]

UP = 2  # the filter that stores a row's difference from the one above
STRIP_BYTES = 2**18  # compressed at a time, which keeps them in the processor's cache
GREY, INDEXED, COLOUR_TYPES = 0, 3, {3: 2, 4: 6}  # by channels


def encode_mask(mask: Mask, box: Box | None = None) -> bytes:
    """1-bit. If `box` is given, nothing outside its rows is looked at."""
    top, bottom = (box.y0, box.y1) if box else (0, len(mask))
    return _encode(np.packbits(mask[top:bottom], axis=1), top, frame_of(mask).size, 1, GREY)


def encode_labels(labels: Pixels, palette: Sequence[tuple[int, int, int]]) -> bytes:
    """uint8 (H, W), each an index into `palette`: a program reads numbers, and a viewer colours."""
    colours = b"PLTE", bytes(level for colour in palette for level in colour)
    return _encode(labels, 0, frame_of(labels).size, 8, INDEXED, colours)


def encode_picture(pixels: Pixels, cicp: tuple[int, int] | None = None) -> bytes:
    """uint8 RGB or RGBA. If not sRGB, `cicp` has H.273's numbers of its primaries and curve."""
    rows = pixels.reshape(len(pixels), -1)
    tags = [(b"cICP", bytes([*cicp, 0, 1]))] if cicp else []
    return _encode(rows, 0, frame_of(pixels).size, 8, COLOUR_TYPES[pixels.shape[2]], *tags)


def encode_placed(rgba: Pixels, place: Box, size: Size) -> bytes:
    """A transparent picture of `size`, with uint8 RGBA pixels at `place`."""
    rows = rgba.reshape(len(rgba), -1)
    return _encode(
        rows, place.y0, size, 8, COLOUR_TYPES[4], margins=(4 * place.x0, 4 * (size[0] - place.x1))
    )


def _filtered(band: Pixels, top: int, height: int, margins: tuple[int, int]) -> Iterator[Pixels]:
    """The picture's rows, a strip at a time. Each strip is overwritten by the next."""
    length = 1 + sum(margins) + band.shape[1]
    strip = np.zeros((count := max(STRIP_BYTES // length, 1), length), np.uint8)
    columns = np.s_[1 + margins[0] : length - margins[1]]

    def blank(rows: int) -> Iterator[Pixels]:
        strip[:] = 0
        return (strip[: rows - start] for start in range(0, rows, count))

    yield from blank(top)
    strip[0, columns] = band[0]
    yield strip[:1]
    strip[:, 0] = UP
    for start in range(1, len(band), count):
        rows = band[start : start + count]
        np.subtract(rows, band[start - 1 :][: len(rows)], out=strip[: len(rows), columns])
        yield strip[: len(rows)]
    yield from blank(height - top - len(band))


def _encode(
    band: Pixels,
    top: int,
    size: Size,
    bits: int,
    colour_type: int,
    *tags: tuple[bytes, bytes],
    margins: tuple[int, int] = (0, 0),
) -> bytes:
    """`band` holds the bytes of some rows from `top` on, but for `margins`. The others are zero."""
    stream = zlib.compressobj(1)
    parts = [stream.compress(strip.data) for strip in _filtered(band, top, size[1], margins)]
    header = struct.pack(">2I5B", *size, bits, colour_type, 0, 0, 0)
    chunks = (b"IHDR", header), *tags, (b"IDAT", b"".join([*parts, stream.flush()])), (b"IEND", b"")
    pieces = [b"\x89PNG\r\n\x1a\n"]
    for kind, content in chunks:
        checksum = zlib.crc32(content, zlib.crc32(kind))
        pieces += [len(content).to_bytes(4), kind, content, checksum.to_bytes(4)]
    return b"".join(pieces)
