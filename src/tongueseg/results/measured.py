"""The files about all measured photos: the table, its dictionary and the methods."""

from collections.abc import Iterable, Iterator

from tongueseg.io.spreadsheet import encode_table, path_cell, text_cell
from tongueseg.measurement.columns import COLUMNS
from tongueseg.measurement.quality import WARNINGS
from tongueseg.results.entry import Entry
from tongueseg.results.journal import Journal
from tongueseg.results.layout import MEASUREMENTS_NAME, METHODS_NAME, Kind
from tongueseg.results.methods import Methods
from tongueseg.results.rows import Outcome, measured_by, measured_outcome
from tongueseg.results.study import Study

STATE_COLUMNS = {
    "captured": "when the photo was taken, by the camera's clock; blank if it does not say",
    "status": "ok, no_tongue, excluded, error or missing; the figures are blank unless ok",
    "review": "unreviewed, approved, corrected or excluded",
    "message": "the cause of an error, or a note",
}
SOURCE_COLUMNS = {
    "mask_source": "model, or user if the mask was given or corrected",
    "confidence": "the model's, from 0 to 1; blank for a user's mask",
    "measured_by": "the release of tongueseg that made the figures",
    "folder": "the input folder's absolute path",
}
OWN_COLUMNS = {"file": "the photo's path from folder"} | STATE_COLUMNS | COLUMNS | SOURCE_COLUMNS


def measured_files(journal: Journal) -> Iterator[tuple[str, Iterable[bytes]]]:
    """Each file's name and content. Each content must be read before the next is asked for."""
    study, methods = Study.stored_in(journal), Methods()
    columns = {"file": OWN_COLUMNS["file"]} | study.columns | OWN_COLUMNS

    def rows() -> Iterator[list[object]]:
        for entry in journal.entries():
            if outcome := measured_outcome(entry):
                methods.count(entry, outcome.status)
                yield [
                    path_cell(entry.file),
                    *map(text_cell, study.cells(entry)),
                    *_row(entry, outcome),
                ]

    yield MEASUREMENTS_NAME, encode_table([*map(text_cell, columns)], rows())
    definitions = ((text_cell(title), meaning) for title, meaning in columns.items())
    yield "columns.csv", encode_table(["column", "definition"], definitions)
    yield METHODS_NAME, [methods.markdown().encode(errors="backslashreplace")]


def _row(entry: Entry, outcome: Outcome) -> list[object]:
    record = entry.records[Kind.MEASUREMENTS] if entry.is_outlined else {}
    source = "" if not record else "user" if record["own_mask"] else "model"
    figures = record.get("figures", {})
    notes = [outcome.message, *(note for flag, note in WARNINGS.items() if figures.get(flag))]
    return [
        entry.captured,
        outcome.status,
        entry.review_state,
        path_cell("; ".join(filter(None, notes))),
        *map(figures.get, COLUMNS),
        source,
        entry.prediction.confidence if entry.prediction and source == "model" else None,
        measured_by(entry) if entry.is_outlined else None,
        entry.folder,
    ]
