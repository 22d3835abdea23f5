"""A results folder's outlines, with the user's corrections, as labels."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tongueseg._utils.files import digest_of
from tongueseg.datasets.sample import Sample
from tongueseg.errors import MissingExtraError, PhotoError
from tongueseg.labels.annotation import Annotation, Shape
from tongueseg.labels.classes import TONGUE
from tongueseg.results.entry import Entry
from tongueseg.results.layout import JOURNAL_NAME
from tongueseg.results.updating import open_results


def entries_of(folder: Path) -> list[Entry]:
    """Each photo's entry, once the user's edits have been taken in."""
    with open_results(folder) as journal:
        return list(journal.entries())


def label_of(entry: Entry, folder: Path) -> Annotation:
    """The photo's current outline. An edit that cannot be taken in makes the label unusable."""
    outline = entry.outline
    shapes = (Shape(TONGUE, outline.mask),) if outline and outline.box else ()
    return Annotation(
        folder / JOURNAL_NAME,
        entry.file,
        entry.size,
        shapes,
        chosen=frozenset([TONGUE]),
        problem=entry.edit_problem,
    )


def labels_by_picture(folder: Path, samples: Sequence[Sample]) -> dict[Path, Annotation]:
    """For those samples that the folder knows. Not by name: it may hold namesakes."""
    by_digest: dict[str | None, list[Entry]] = {}
    for entry in entries_of(folder.resolve()):
        for digest in (entry.digest, entry.picture) if entry.outline is not None else ():
            by_digest.setdefault(digest, []).append(entry)
    labels = {}
    for sample in samples:
        with suppress(PhotoError, MissingExtraError):
            if not (entries := by_digest.get(digest_of(content := sample.content()))):
                photo = sample.open(content)
                entries = by_digest.get(photo.picture_digest, [])
                entries = [entry for entry in entries if entry.orientation == photo.orientation]
            if entries:
                entry = min(entries, key=lambda entry: entry.source != sample.photo.resolve())
                labels[sample.photo] = label_of(entry, folder)
    return labels
