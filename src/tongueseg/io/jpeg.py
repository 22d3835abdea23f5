"""Writing JPEG."""

from io import BytesIO

from PIL import Image

LONGEST_SIDE = 65500  # the format's limit


def encode_jpeg(image: Image.Image) -> bytes:
    """Without metadata. An image too long for the format is scaled down, in place."""
    encoded = BytesIO()
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    image.save(encoded, "JPEG", quality=90)
    return encoded.getvalue()
