"""Writing JPEG."""

import numpy as np
import simplejpeg

from tongueseg.geometry import Rgb, frame_of, resample

LONGEST_SIDE = 65500  # the format's limit


def encode_jpeg(pixels: Rgb, quality: int = 90) -> bytes:
    """Without metadata. A picture too long for the format is scaled down."""
    frame = frame_of(pixels)
    if (scale := (LONGEST_SIDE - 1) / max(frame.size)) < 1:
        pixels = resample(pixels, frame.scaled(scale, scale).size)
    rows = np.ascontiguousarray(pixels)
    return bytes(simplejpeg.encode_jpeg(rows, quality, colorsubsampling="420"))
