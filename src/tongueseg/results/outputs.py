"""What is made of a photo's outline for each kind of output. None carries the photo's metadata."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from tongueseg import __version__
from tongueseg.errors import MeasureError
from tongueseg.inference.segmentation import Segmentation
from tongueseg.io.jpeg import encode_jpeg
from tongueseg.io.png import encode_labels, encode_mask
from tongueseg.measurement.settings import Settings
from tongueseg.results.entry import Entry
from tongueseg.results.layout import (
    FILE_KINDS,
    MEASURED_KINDS,
    MEASURED_PICTURES,
    SHARED_LABELS,
    Kind,
    Status,
)
from tongueseg.results.rows import METHOD_VERSION

if TYPE_CHECKING:
    from tongueseg.measurement.analysis import Analysis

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
        files |= {kind: pictures.get(kind) for kind in MEASURED_PICTURES if kind in due}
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
        return encode_jpeg(result.overlay_array())
    return result.to_png("mask" if kind is Kind.MASK else "crop" if kind is Kind.CROP else "cutout")


def analysis_of(result: Segmentation, entry: Entry) -> Analysis:
    """With the settings that the photo is measured with. Raises `MeasureError`."""
    from tongueseg.measurement.analysis import Analysis

    if entry.settings is None and Kind.MEASUREMENTS in entry.kinds:
        raise MeasureError(
            "the release that measured it did not keep the settings: run `measure` with them again"
        )
    settings = Settings.from_json(entry.settings) if entry.settings else Settings()
    return Analysis.of(
        result, settings if entry.angle is None else replace(settings, angle=entry.angle)
    )


def _measure(result: Segmentation, entry: Entry) -> tuple[dict[str, Any], Files]:
    if not result.found:
        return {"status": Status.NO_TONGUE}, {}
    try:
        analysis = analysis_of(result, entry)
        record = {"status": Status.OK, "release": __version__, "method": METHOD_VERSION}
        record["figures"] = analysis.figures()
    except MeasureError as error:
        return {"status": Status.ERROR, "message": str(error)}, {}
    return record, {k: _picture(analysis, k) for k in entry.due if k in MEASURED_PICTURES}


def _picture(analysis: Analysis, kind: Kind) -> bytes:
    from tongueseg.measurement import layers, pictures

    if kind is Kind.ZONE_MASK:
        return encode_labels(layers.zone_mask(analysis), layers.ZONE_PALETTE)
    if kind is Kind.COATING_MASK:
        return encode_mask(layers.coating_mask(analysis), analysis.tongue.box)
    draw = pictures.zones_picture if kind is Kind.ZONES else pictures.signs_picture
    return encode_jpeg(draw(analysis))
