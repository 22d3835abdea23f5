"""The files that are about all of a folder's photos, written afresh from the journal."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from tongueseg.batch.journal import Answer, Entry, Journal
from tongueseg.batch.layout import MEASUREMENTS_NAME, TABLE_NAME, Kind, Status
from tongueseg.spreadsheet import encode_table, path_cell

HEADER = "file,status,mask,confidence,message,tongues,x0,y0,x1,y1,folder"


def summaries(journal: Journal, measuring: bool) -> Iterator[tuple[str, Iterable[bytes]]]:
    """Each file's name and content."""
    kinds: set[str] = set()
    folders: set[str] = set()

    def rows() -> Iterator[list[object]]:
        for entry in journal.entries():
            if entry.answer:
                kinds.update(entry.kinds)
                folders.add(entry.folder)
                yield _row(entry, entry.answer)

    yield TABLE_NAME, encode_table(HEADER.split(","), rows())
    if measuring or journal.has_written(MEASUREMENTS_NAME):
        from tongueseg.batch.measured import measured_files

        yield from measured_files(journal)
    if kinds & {Kind.YOLO, Kind.COCO, Kind.LABEL_STUDIO}:
        yield from _label_files(journal, kinds, folders)


def _row(entry: Entry, answer: Answer) -> list[object]:
    has_mask = answer.status == Status.OK and Kind.MASK in entry.kinds
    notes = [
        answer.message,
        *(f"kept your edited {Kind(k).path(entry.name)}" for k in entry.edited),
    ]
    return [
        path_cell(entry.file),
        answer.status,
        Kind.MASK.path(entry.name) if has_mask else "",
        answer.confidence,
        "; ".join(filter(None, notes)),
        answer.tongues,
        *(answer.box or (None, None, None, None)),
        entry.folder,
    ]


def _label_files(
    journal: Journal, kinds: set[str], folders: set[str]
) -> Iterator[tuple[str, Iterable[bytes]]]:
    from tongueseg.labels.formats import coco, label_studio, yolo

    on_one_drive = len({Path(folder).drive for folder in folders}) == 1
    top = Path(os.path.commonpath(list(folders)) if on_one_drive else "")

    def records(kind: Kind, start: Path) -> Iterator[tuple[str, dict[str, Any]]]:
        for entry in journal.entries():
            if entry.answered and kind in entry.records:
                inside = entry.source.is_relative_to(start)
                path = entry.source.relative_to(start) if inside else entry.source
                yield path.as_posix(), entry.records[kind]

    if Kind.YOLO in kinds:
        yield yolo.SETTINGS_NAME, [yolo.encode_settings({})]
    if Kind.COCO in kinds:
        yield "coco.json", coco.encode(partial(records, Kind.COCO, top))
    if Kind.LABEL_STUDIO in kinds:
        # It serves only subfolders of its document root.
        tasks = records(Kind.LABEL_STUDIO, top.parent)
        yield label_studio.TASKS_NAME, label_studio.encode(tasks, "predictions")
        yield label_studio.INTERFACE_NAME, [label_studio.INTERFACE]
