"""The files about all measured photos: the table, its dictionary and the contact sheet."""

import os
from collections.abc import Iterable, Iterator
from html import escape
from urllib.parse import quote

from tongueseg.io.pages import page
from tongueseg.io.spreadsheet import encode_table, path_cell
from tongueseg.measurement.columns import COLUMNS
from tongueseg.measurement.quality import FLAGS, IMPLAUSIBLE_COLOUR
from tongueseg.results.entry import Entry
from tongueseg.results.journal import Journal
from tongueseg.results.layout import MEASUREMENTS_NAME, SHEET_NAME, Kind
from tongueseg.results.rows import Outcome, measured_outcome

FIRST_COLUMNS = {
    "file": "the photo's path from folder",
    "status": "ok, no_tongue, error or missing; the figures are blank unless ok",
    "message": "the cause of an error, or a note",
    "mask_source": "model, or user if the mask was given or corrected",
    "confidence": "the model's, from 0 to 1; blank for a user's mask",
}
ALL_COLUMNS = FIRST_COLUMNS | COLUMNS | {"folder": "the input folder's absolute path"}
MAX_ON_SHEET = 10_000


def measured_files(journal: Journal) -> Iterator[tuple[str, Iterable[bytes]]]:
    """Each file's name and content."""
    rows = (_row(e, outcome) for e in journal.entries() if (outcome := measured_outcome(e)))
    yield MEASUREMENTS_NAME, encode_table(list(ALL_COLUMNS), rows)
    yield "columns.csv", encode_table(["column", "definition"], ALL_COLUMNS.items())
    yield SHEET_NAME, page("Tongues, least confident first", _sheet(journal))


def _row(entry: Entry, outcome: Outcome) -> list[object]:
    record = entry.records[Kind.MEASUREMENTS] if entry.is_outlined else {}
    source = "" if not record else "user" if record["own_mask"] else "model"
    figures, message = record.get("figures", {}), outcome.message
    if figures.get("implausible_colour"):
        message = "; ".join(filter(None, [message, IMPLAUSIBLE_COLOUR]))
    return [
        path_cell(entry.file),
        outcome.status,
        path_cell(message),
        source,
        entry.prediction.confidence if entry.prediction and source == "model" else None,
        *(figures.get(column) for column in COLUMNS),
        entry.folder,
    ]


def _sheet(journal: Journal) -> Iterator[str]:
    yield (
        f"<p>Check the outlines; each opens its zones. Up to {MAX_ON_SHEET:,} are shown. "
        f"Photos that were not measured are listed in {MEASUREMENTS_NAME}.</p>"
        '<div class="grid" style="--cell: 10rem">'
    )
    for entry in journal.least_confident(MAX_ON_SHEET):
        if entry.is_outlined:
            record = entry.records[Kind.MEASUREMENTS]
            figures, model = record["figures"], None if record["own_mask"] else entry.prediction
            notes = [f"{model.confidence or 0:.3f}" if model else "your mask"]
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
