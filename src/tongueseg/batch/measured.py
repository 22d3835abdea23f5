"""The files about all measured photos: the table, its dictionary and the contact sheet."""

import os
from collections.abc import Iterable, Iterator
from html import escape
from urllib.parse import quote

from tongueseg.batch.journal import Entry, Journal
from tongueseg.batch.layout import MEASUREMENTS_NAME, SHEET_NAME, Kind, Status
from tongueseg.measurement.columns import COLUMNS
from tongueseg.measurement.quality import FLAGS
from tongueseg.pages import page
from tongueseg.spreadsheet import encode_table, path_cell

FIRST_COLUMNS = {
    "file": "the photo's path from folder",
    "status": "ok, no_tongue or error; the figures are blank unless ok",
    "message": "the cause of an error, or a note",
    "mask_source": "model, or user if the mask was given or corrected",
    "confidence": "the model's, from 0 to 1; blank for a user's mask",
}
ALL_COLUMNS = FIRST_COLUMNS | COLUMNS | {"folder": "the input folder's absolute path"}
MOST_ON_SHEET = 10_000


def measured_files(journal: Journal) -> Iterator[tuple[str, Iterable[bytes]]]:
    rows = (_row(entry) for entry in journal.entries() if entry.measured)
    yield MEASUREMENTS_NAME, encode_table(list(ALL_COLUMNS), rows)
    yield "columns.csv", encode_table(["column", "definition"], ALL_COLUMNS.items())
    yield SHEET_NAME, page("Tongues, least confident first", _sheet(journal))


def _row(entry: Entry) -> list[object]:
    answer = entry.measured
    assert answer
    record = entry.records.get(Kind.MEASUREMENTS, {}) if entry.answered else {}
    source = "user" if record.get("own_mask") else "model" * bool(record)
    figures = record.get("figures", {})
    return [
        *(
            path_cell(entry.file),
            answer.status,
            path_cell(answer.message),
            source,
            answer.confidence,
        ),
        *(figures.get(column) for column in COLUMNS),
        entry.folder,
    ]


def _sheet(journal: Journal) -> Iterator[str]:
    yield (
        f"<p>Check the outlines; each opens its zones. Up to {MOST_ON_SHEET:,} are shown. "
        f"Photos that were not measured are listed in {MEASUREMENTS_NAME}.</p>"
        '<div class="grid" style="--cell: 10rem">'
    )
    for entry in journal.least_confident(MOST_ON_SHEET):
        if (answer := entry.measured) and answer.status == Status.OK:
            figures = entry.records[Kind.MEASUREMENTS]["figures"]
            notes = ["your mask" if answer.confidence is None else f"{answer.confidence:.3f}"]
            notes += [flag.replace("_", " ") for flag in FLAGS if figures.get(flag)]
            zones, thumbnail = (
                quote(os.fsencode(kind.path(entry.name))) for kind in (Kind.ZONES, Kind.THUMBNAIL)
            )
            yield (
                f'<figure><a href="{zones}"><img loading="lazy" src="{thumbnail}" '
                f'alt="{escape(entry.file)}"></a>'
                f"<figcaption><b>{escape(entry.file)}</b><br>{', '.join(notes)}</figcaption>"
                "</figure>"
            )
    yield "</div>"
