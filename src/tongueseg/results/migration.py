"""Opening the folders of releases 0.1 to 0.3, whose journals (versions 1 and 2) hold no outlines.

Each outline is read back from the most exact file that tongueseg wrote of it. Files that the user
changed are left off the entry, so they are then taken in as any edit is.
"""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from tongueseg._utils.files import digest_of
from tongueseg.errors import TonguesegError
from tongueseg.geometry import Mask, frame_of
from tongueseg.io.photo import Photo
from tongueseg.io.photo.decoding import read_file
from tongueseg.measurement.settings import Settings
from tongueseg.results import model_choice
from tongueseg.results.entry import Correction, Entry, Maker, Prediction
from tongueseg.results.folder import ResultsFolder
from tongueseg.results.layout import (
    EDITABLE_KINDS,
    FILE_KINDS,
    MEASURED_KINDS,
    RETIRED_KIND,
    Kind,
    Status,
)
from tongueseg.results.outline import Outline

SHIPPED_MODELS = ("a2be7d35ffa2", "06561fa76b74", "ba426330838b")  # the starts of their digests


def migrate(folder: ResultsFolder) -> None:
    """All in one transaction, so that a kill leaves the earlier entries as they were."""
    for stored in folder.journal.earlier_entries():
        folder.journal.store(entry := _entry(folder, stored))
        if entry.prediction:
            options = model_choice.ModelOptions(accurate=entry.prediction.maker.accurate)
            folder.journal.remember(model_choice.SETTING, options)
    folder.journal.index_entries()
    folder.journal.commit()


def was_measured_with(entry: Entry, settings: Settings) -> bool:
    """Those releases kept only a stamp of the settings, and of the user's mask if there was one."""
    stamp = entry.records.get(Kind.MEASUREMENTS, {}).get("stamp")
    mask = entry.files.get(Kind.MASK, "") if entry.correction else ""
    return (
        stamp is not None
        and not settings.signs_model
        and stamp == digest_of(f"{settings!r} {mask}".encode())[:16]
    )


def _entry(folder: ResultsFolder, stored: dict[str, Any]) -> Entry:
    same = ("folder", "file", "name", "results", "digest", "kinds", "records")
    entry = _with_photo(Entry(**{key: stored[key] for key in same if key in stored}))
    entry = replace(entry, kinds=[kind for kind in entry.kinds if kind != RETIRED_KIND])
    answer = stored["answer"] or {}
    for kind in FILE_KINDS:
        digest = folder.digest(path := kind.path(entry.name))
        is_edit = digest and kind in EDITABLE_KINDS and not folder.journal.wrote(path, digest)
        if not is_edit and (digest or kind in entry.kinds):
            entry.files[kind] = digest or ("" if _is_rightly_absent(entry, kind, answer) else "0")
    if answer.get("status") == Status.ERROR:
        entry = replace(entry, problem=answer["message"])
    if not answer or (outline := _outline(folder, entry, answer)) is None:
        return _with_measured_mask(folder, entry) or _with_settings(entry).outdating([*Kind])
    release, model, *accurate = stored["made_by"].split()
    maker = Maker(release, model, model.startswith(SHIPPED_MODELS), bool(accurate), None)
    prediction = Prediction(outline, maker, answer["confidence"], None, answer["tongues"])
    entry = replace(entry, prediction=prediction)
    return _with_measured_mask(folder, entry) or _with_settings(entry)


def _with_photo(entry: Entry) -> Entry:
    with suppress(TonguesegError):
        if digest_of(content := read_file(entry.source)) == entry.digest:
            photo = Photo(content)
            entry = replace(entry, size=photo.frame.size, orientation=photo.orientation)
            return replace(entry, picture=photo.picture_digest)
    return entry


def _with_settings(entry: Entry) -> Entry:
    """The defaults, if the stamp shows that they were used."""
    usual = Settings()
    return replace(entry, settings=usual.to_json()) if was_measured_with(entry, usual) else entry


def _is_rightly_absent(entry: Entry, kind: Kind, answer: dict[str, Any]) -> bool:
    told = entry.records.get(Kind.MEASUREMENTS, {}) if kind in MEASURED_KINDS else answer
    return told.get("status") != Status.OK


def _outline(folder: ResultsFolder, entry: Entry, answer: dict[str, Any]) -> Outline | None:
    """The model's; None if no file shows it."""
    from tongueseg.labels.formats import coco, label_studio

    if answer["status"] == Status.NO_TONGUE:
        return Outline()
    if (mask := _mask_in(folder, entry, Kind.MASK, ours=True)) is not None:
        return Outline.of(mask)
    if Kind.COCO in entry.records:
        return Outline.of(coco.mask_of(entry.records[Kind.COCO]))
    for kind in (Kind.LABELME, Kind.YOLO, Kind.CUTOUT):
        if (mask := _mask_in(folder, entry, kind, ours=True)) is not None:
            return Outline.of(mask)
    if Kind.LABEL_STUDIO in entry.records:
        return Outline.of(label_studio.mask_of(entry.records[Kind.LABEL_STUDIO]))
    return None


def _mask_in(folder: ResultsFolder, entry: Entry, kind: Kind, ours: bool) -> Mask | None:
    import numpy as np

    from tongueseg.io.photo.decoding import open_image
    from tongueseg.results.label_files import read_labels

    path = folder.path / kind.path(entry.name)
    if (kind in entry.files) == ours and (entry.size or kind is not Kind.YOLO):
        with suppress(TonguesegError):
            if kind is Kind.CUTOUT:
                return np.asarray(open_image(read_file(path)).getchannel("A")) > 127
            mask = read_labels(path, kind)[0].truth(entry.size or (0, 0)).mask
            # Those releases also turned a photo by its XMP, and so may have seen it sideways.
            return mask if entry.size in (None, frame_of(mask).size) else None
    return None


def _with_measured_mask(folder: ResultsFolder, entry: Entry) -> Entry | None:
    """If the figures are those of the mask that the user corrected, they stay as they are."""
    from tongueseg.measurement.outline import tongue_in

    record, path = entry.records.get(Kind.MEASUREMENTS, {}), Kind.MASK.path(entry.name)
    mask = _mask_in(folder, entry, Kind.MASK, ours=False) if record.get("own_mask") else None
    others_edited = any(
        kind not in entry.files and folder.has(kind.path(entry.name)) for kind in EDITABLE_KINDS[1:]
    )
    with suppress(TonguesegError):
        area = record.get("figures", {}).get("area_px")
        if mask is not None and not others_edited and tongue_in(mask).area == area:
            files = {kind: digest for kind, digest in entry.files.items() if kind in MEASURED_KINDS}
            entry = replace(
                entry.corrected(Correction(Outline.of(mask), [path])),
                files=files | {Kind.MASK: str(folder.digest(path))},
                records={Kind.MEASUREMENTS: record},
            )
            return _with_settings(entry)
    return None
