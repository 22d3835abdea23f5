"""The files that are about all of a folder's photos, written afresh from the journal."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from tongueseg.io.spreadsheet import encode_table
from tongueseg.results.journal import Journal
from tongueseg.results.layout import MEASUREMENTS_NAME, SHARED_LABELS, TABLE_NAME, Kind
from tongueseg.results.rows import HEADER, results_row

Summaries = Iterator[tuple[str, Iterable[bytes]]]  # each file's name and content


def summaries(journal: Journal, measuring: bool, keeps: Callable[[Kind], bool]) -> Summaries:
    """`keeps` tells whether the user's version of a label file is to stay."""
    kinds: set[str] = set()
    folders: set[str] = set()

    def rows() -> Iterator[list[object]]:
        for entry in journal.entries():
            if entry.status and not (entry.is_outlined and entry.due):
                kinds.update(entry.kinds)
                folders.update([] if entry.missing else [entry.folder])
                yield results_row(entry)

    yield TABLE_NAME, encode_table(HEADER.split(","), rows())
    if measuring or Kind.MEASUREMENTS in kinds or journal.wrote(MEASUREMENTS_NAME):
        from tongueseg.results.measured import measured_files

        yield from measured_files(journal)
    kinds -= {kind for kind in SHARED_LABELS if kind in kinds and keeps(kind)}
    if kinds & {Kind.YOLO, *SHARED_LABELS}:
        yield from _label_files(journal, kinds, folders)


def _label_files(journal: Journal, kinds: set[str], folders: set[str]) -> Summaries:
    from tongueseg.labels.formats import coco, label_studio, yolo

    on_one_drive = len({Path(folder).drive for folder in folders}) == 1
    top = Path(os.path.commonpath(list(folders)) if on_one_drive else "")

    def records(kind: Kind, start: Path) -> Iterator[tuple[str, dict[str, Any]]]:
        for entry in journal.entries():
            if entry.is_outlined and kind in entry.records:
                inside = entry.source.is_relative_to(start)
                path = entry.source.relative_to(start) if inside else entry.source
                yield path.as_posix(), entry.records[kind]

    if Kind.YOLO in kinds:
        yield yolo.SETTINGS_NAME, [yolo.encode_settings({})]
    if Kind.COCO in kinds:
        yield SHARED_LABELS[Kind.COCO], coco.encode(partial(records, Kind.COCO, top))
    if Kind.LABEL_STUDIO in kinds:
        # It serves only subfolders of its document root.
        tasks = records(Kind.LABEL_STUDIO, top.parent)
        yield SHARED_LABELS[Kind.LABEL_STUDIO], label_studio.encode(tasks, "predictions")
        yield label_studio.INTERFACE_NAME, [label_studio.INTERFACE]
