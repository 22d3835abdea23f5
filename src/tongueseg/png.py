"""Masks as 1-bit PNG. Pillow packs and filters each pixel, which takes longer than the network."""

import struct
import zlib

import numpy as np

from tongueseg.geometry import Box, Mask

UP = 2  # the filter that stores a row's difference from the one above


def encode_mask(mask: Mask, box: Box | None = None) -> bytes:
    """If `box` is given, nothing outside its rows is looked at."""
    height, width = mask.shape
    top, bottom = (box.y0, box.y1) if box else (0, height)
    packed = np.packbits(mask[top:bottom], axis=1)
    rows = np.zeros((height + 1, 1 + packed.shape[1]), np.uint8)
    rows[top:bottom, 1:] = packed
    rows[top + 1 : bottom + 1, 1:] -= packed
    rows[top : bottom + 1, 0] = UP
    squeezer = zlib.compressobj(1)
    return (
        b"\x89PNG\r\n\x1a\n"
        + _chunk(b"IHDR", struct.pack(">2I5B", width, height, 1, 0, 0, 0, 0))
        + _chunk(b"IDAT", squeezer.compress(rows[:height].data) + squeezer.flush())
        + _chunk(b"IEND", b"")
    )


def _chunk(kind: bytes, content: bytes) -> bytes:
    return len(content).to_bytes(4) + kind + content + zlib.crc32(kind + content).to_bytes(4)
