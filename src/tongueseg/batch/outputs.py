"""What is made of a result for each kind of output. None carries the photo's metadata."""

from io import BytesIO
from typing import Any

from PIL import Image

from tongueseg.batch.layout import FILE_KINDS, Kind
from tongueseg.png import encode_mask, encode_picture
from tongueseg.segmentation import Segmentation

JPEG_LONGEST_SIDE = 65500


def make(
    result: Segmentation, kinds: set[Kind], link: str
) -> tuple[dict[Kind, bytes], dict[str, Any]]:
    """The photo's own files, and its parts of those that are about all photos.

    `link` is the photo's path from the folder of its LabelMe file.
    """
    files = {kind: encode(result, kind, link) for kind in kinds if kind in FILE_KINDS}
    records: dict[str, Any] = {Kind.LABELME: link} if Kind.LABELME in kinds else {}
    for kind in kinds - files.keys():
        from tongueseg.labels.formats import coco, label_studio

        records[kind] = (coco.record if kind is Kind.COCO else label_studio.record)(result.mask)
    return files, records


def encode(result: Segmentation, kind: Kind, link: str = "") -> bytes:
    match kind:
        case Kind.MASK:
            return encode_mask(result.mask, result.box)
        case Kind.OVERLAY:
            return jpeg(result.overlay())
        case Kind.CUTOUT:
            return encode_picture(result.cutout_array())
        case Kind.CROP:
            return encode_picture(result.crop_array()) if result.found else b""
    from tongueseg.labels.annotation import Truth
    from tongueseg.labels.formats import labelme, yolo

    return (
        yolo.encode(result.mask) if kind is Kind.YOLO else labelme.encode(Truth(result.mask), link)
    )


def jpeg(image: Image.Image) -> bytes:
    encoded = BytesIO()
    image.thumbnail((JPEG_LONGEST_SIDE, JPEG_LONGEST_SIDE))
    image.save(encoded, "JPEG", quality=90)
    return encoded.getvalue()
