"""Masks as 1-bit PNG."""

from io import BytesIO

from PIL import Image

from tongueseg.geometry import Mask


def encode_mask(mask: Mask) -> bytes:
    encoded = BytesIO()
    Image.fromarray(mask).save(encoded, "PNG")
    return encoded.getvalue()
