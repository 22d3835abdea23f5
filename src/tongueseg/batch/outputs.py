"""What is made of a photo for each kind of output. None carries the photo's metadata."""

from io import BytesIO
from typing import Any

from tongueseg.batch.layout import Kind
from tongueseg.png import encode_mask
from tongueseg.segmentation import Segmentation

JPEG_LONGEST_SIDE = 65500


def encode(result: Segmentation, kind: Kind, link: str = "") -> bytes:
    """A file's content. `link` is the photo's path from the folder of its LabelMe file."""
    encoded = BytesIO()
    match kind:
        case Kind.MASK:
            return encode_mask(result.mask)
        case Kind.OVERLAY:
            overlay = result.overlay()
            overlay.thumbnail((JPEG_LONGEST_SIDE, JPEG_LONGEST_SIDE))
            overlay.save(encoded, "JPEG", quality=90)
        case Kind.CUTOUT | Kind.CROP:
            if image := result.cutout() if kind is Kind.CUTOUT else result.crop():
                image.save(encoded, "PNG", compress_level=1)
        case Kind.LABELME | Kind.YOLO:
            from tongueseg.labels.annotation import Truth
            from tongueseg.labels.formats import labelme, yolo

            mask = result.mask
            return yolo.encode(mask) if kind is Kind.YOLO else labelme.encode(Truth(mask), link)
    return encoded.getvalue()


def record(result: Segmentation, kind: Kind) -> dict[str, Any]:
    """The photo's part of a file that is about all photos."""
    from tongueseg.labels.formats import coco, label_studio

    return (coco.record if kind is Kind.COCO else label_studio.record)(result.mask)
