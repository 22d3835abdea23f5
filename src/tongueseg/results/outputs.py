"""What is made of a photo's outline for each kind of output. None carries the photo's metadata."""

from typing import Any

from tongueseg.errors import MeasureError
from tongueseg.inference.segmentation import Segmentation
from tongueseg.io.jpeg import encode_jpeg
from tongueseg.measurement.settings import Settings
from tongueseg.results.entry import Entry
from tongueseg.results.layout import FILE_KINDS, MEASURED_KINDS, SHARED_LABELS, Kind, Status

Files = dict[Kind, bytes | None]  # None: there must be no such file


def make(result: Segmentation, entry: Entry, link: str) -> tuple[Files, dict[str, Any]]:
    """The outputs that are due: the photo's own files, and its parts of those about all photos.

    `link` is the photo's path from the folder of its LabelMe file.
    """
    due = entry.due
    own = [kind for kind in due if kind in FILE_KINDS and kind not in MEASURED_KINDS]
    files: Files = {kind: _encode(result, kind, link) for kind in own}
    records: dict[str, Any] = {Kind.LABELME: link} if Kind.LABELME in due else {}
    for kind in SHARED_LABELS.keys() & due:
        from tongueseg.labels.formats import coco, label_studio

        records[kind] = (coco.record if kind is Kind.COCO else label_studio.record)(result.mask)
    if any(kind in due for kind in MEASURED_KINDS):
        record, pictures = _measure(result, entry)
        files |= {kind: pictures.get(kind) for kind in MEASURED_KINDS[1:] if kind in due}
        if Kind.MEASUREMENTS in due:
            records[Kind.MEASUREMENTS] = record | {"own_mask": entry.correction is not None}
    return files, records


def _encode(result: Segmentation, kind: Kind, link: str) -> bytes | None:
    if kind in (Kind.LABELME, Kind.YOLO):  # a label can also say that there is no tongue
        from tongueseg.labels.annotation import Truth
        from tongueseg.labels.formats import labelme, yolo

        mask = result.mask
        return (
            yolo.encode(mask)
            if kind is Kind.YOLO
            else labelme.encode(Truth(mask), link, result.photo)
        )
    if not result.found:
        return None
    if kind is Kind.OVERLAY:
        return encode_jpeg(result.overlay())
    return result.to_png("mask" if kind is Kind.MASK else "crop" if kind is Kind.CROP else "cutout")


def _measure(result: Segmentation, entry: Entry) -> tuple[dict[str, Any], Files]:
    from tongueseg.measurement import pictures
    from tongueseg.measurement.analysis import Analysis

    if not result.found:
        return {"status": Status.NO_TONGUE}, {}
    try:
        if entry.settings is None:
            raise MeasureError(
                "its outline has changed, and the release that measured it did not keep the "
                "settings: run `measure` with them again"
            )
        analysis = Analysis(result.photo, result.mask, Settings.from_json(entry.settings))
        return {"status": Status.OK, "figures": analysis.figures()}, {
            Kind.ZONES: encode_jpeg(pictures.zones_picture(analysis)),
            Kind.THUMBNAIL: encode_jpeg(pictures.thumbnail(analysis)),
        }
    except MeasureError as error:
        return {"status": Status.ERROR, "message": str(error)}, {}
