"""The kinds of file written for a photo. None carries the photo's metadata."""

from io import BytesIO

from PIL import Image

from tongueseg.batch.layout import Kind
from tongueseg.segmentation import Segmentation

JPEG_LONGEST_SIDE = 65500


def encode(result: Segmentation, kind: Kind) -> bytes:
    encoded = BytesIO()
    match kind:
        case Kind.MASK:
            Image.fromarray(result.mask).save(encoded, "PNG")
        case Kind.OVERLAY:
            overlay = result.overlay()
            overlay.thumbnail((JPEG_LONGEST_SIDE, JPEG_LONGEST_SIDE))
            overlay.save(encoded, "JPEG", quality=90)
        case Kind.CUTOUT | Kind.CROP:
            if image := result.cutout() if kind is Kind.CUTOUT else result.crop():
                image.save(encoded, "PNG", compress_level=1)
    return encoded.getvalue()
