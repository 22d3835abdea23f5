"""Masks that were made earlier, by tongueseg or by any other tool."""

from collections.abc import Sequence
from pathlib import Path

from tongueseg.batch.journal import Journal, digest_of, open_journal
from tongueseg.batch.layout import JOURNAL_NAME, Kind, Status
from tongueseg.errors import DataError
from tongueseg.labels.dataset import Sample, images_by_stem, stem_of
from tongueseg.photo.decoding import naming, read_file


def find_predictions(folder: Path, samples: Sequence[Sample]) -> dict[str, Path | None]:
    """Mask files by sample name. None is the answer "no tongue"; no entry is no answer."""
    if (folder / JOURNAL_NAME).exists():
        with open_journal(folder, write=False) as journal:
            found = _in_results(folder, journal, samples)
    else:
        masks = images_by_stem(folder / "masks" if (folder / "masks").is_dir() else folder)
        found = {s.name: masks[stem_of(s.name)] for s in samples if stem_of(s.name) in masks}
    if not found and any(sample.mask for sample in samples):
        raise DataError(f"{folder} has no mask for any of the photos, such as {samples[0].photo}")
    return found


def _in_results(
    folder: Path, journal: Journal, samples: Sequence[Sample]
) -> dict[str, Path | None]:
    """Match photos by content: a results folder may hold others of the same names."""
    found: dict[str, Path | None] = {}
    for sample in samples:
        with naming(sample.photo):
            entries = journal.entries_with(digest_of(read_file(sample.photo)))
        entries.sort(key=lambda entry: entry.source != sample.photo.resolve())
        if entries and (answer := entries[0].answer):
            if (mask := folder / Kind.MASK.path(entries[0].name)).is_file():
                found[sample.name] = mask
            elif answer.status == Status.NO_TONGUE:
                found[sample.name] = None
    return found
