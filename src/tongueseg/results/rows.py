"""A photo's row in `results.csv`, and what that and `measurements.csv` say of it."""

from typing import NamedTuple

from tongueseg.io.spreadsheet import path_cell
from tongueseg.results.entry import Entry
from tongueseg.results.layout import Kind, Status

METHOD_VERSION = 2  # rises when a release measures any figure differently
HEADER = (
    "file,status,mask,confidence,message,tongues,x0,y0,x1,y1,folder,tongue_probability,"
    "mask_source,review"
)


class Outcome(NamedTuple):
    """A status, with the cause of an error or a note."""

    status: str
    message: str


def outcome(entry: Entry) -> Outcome:
    """How finding the photo's outline went."""
    status, model = entry.status or Status.ERROR, entry.prediction
    if status == Status.MISSING:
        return Outcome(status, "the photo is no longer there; its outline is kept")
    if status == Status.EXCLUDED:
        return Outcome(status, "it was excluded in review")
    if status == Status.ERROR:
        return Outcome(status, entry.edit_problem or entry.problem)
    if entry.correction:
        sources = " and ".join(entry.correction.sources)
        return Outcome(status, f"the outline that you edited in {sources}" if sources else "")
    if model and (model.tongue_count or 0) > 1:
        return Outcome(status, f"found {model.tongue_count} tongues; this is the largest")
    return Outcome(status, "")


def measured_outcome(entry: Entry) -> Outcome | None:
    """How measuring went; None if it was not asked for, or is still to be done."""
    if entry.status is None or Kind.MEASUREMENTS not in entry.kinds:
        return None
    if not entry.is_outlined:
        return outcome(entry)
    if not (record := entry.records.get(Kind.MEASUREMENTS)):
        return None
    return Outcome(record["status"], record.get("message", outcome(entry).message))


def measured_by(entry: Entry) -> str:
    """The release that made its figures; blank if it has none."""
    record = entry.records.get(Kind.MEASUREMENTS, {})
    return str(record.get("release", "0.3.0 or earlier")) if "figures" in record else ""


def has_earlier_figures(entry: Entry) -> bool:
    """Whether they were made by a method that has changed since."""
    record = entry.records.get(Kind.MEASUREMENTS, {})
    return "figures" in record and record.get("method") != METHOD_VERSION


def card_of(entry: Entry) -> dict[str, object]:
    """What the review page's grid shows of it."""
    figures = entry.records.get(Kind.MEASUREMENTS, {}).get("figures", {})
    return {
        "file": entry.file,
        "status": (measured_outcome(entry) or outcome(entry)).status,
        "review": entry.review_state,
        "confidence": entry.prediction.confidence if entry.prediction else None,
        "flagged": bool(figures.get("retake")),
        "revision": entry.revision,
    }


def results_row(entry: Entry) -> list[object]:
    """The cells under `HEADER`."""
    status, message = outcome(entry)
    model = entry.prediction if entry.is_outlined and not entry.correction else None
    box = entry.outline.box if entry.outline is not None and entry.is_outlined else None
    source = "user" if entry.correction else "model"
    return [
        path_cell(entry.file),
        status,
        Kind.MASK.path(entry.name) if box and entry.files.get(Kind.MASK) else "",
        model.confidence if model else None,
        path_cell(message),
        model.tongue_count if model else int(bool(box)) if entry.is_outlined else None,
        *(box or (None, None, None, None)),
        entry.folder,
        model.tongue_probability if model else None,
        source if entry.is_outlined else "",
        entry.review_state,
    ]
