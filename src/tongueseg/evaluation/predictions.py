"""What is being scored: a model, or answers made earlier by tongueseg or by any other tool."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from tongueseg.batch.journal import digest_of, open_journal
from tongueseg.batch.layout import JOURNAL_NAME, Kind, Status
from tongueseg.errors import DataError
from tongueseg.geometry import Mask
from tongueseg.labels.annotation import Annotation
from tongueseg.labels.dataset import with_classes
from tongueseg.labels.masks import MaskImage
from tongueseg.labels.pairing import PhotoIndex
from tongueseg.labels.sample import Sample, fitted
from tongueseg.labels.scanning import files_of, read_labels
from tongueseg.photo import Photo
from tongueseg.segmenter import Segmenter

Answers = dict[str, Annotation | None]  # by sample name. None is "no tongue"; no entry, no answer


@dataclass(frozen=True)
class Contender:
    title: str
    segmenter: Segmenter | None = None
    answers: Answers = field(default_factory=dict)

    def __call__(self, sample: Sample, photo: Photo) -> Mask:
        if self.segmenter:
            return self.segmenter.segment(photo).mask
        return fitted(self.answers.get(sample.name), photo).mask

    def unanswered(self, samples: Sequence[Sample]) -> list[str]:
        return [s.name for s in samples if not self.segmenter and s.name not in self.answers]


def model_at(path: Path | None) -> Contender:
    return Contender(str(path or "the shipped model"), Segmenter(path, threads=1))


def predictions_at(path: Path, samples: Sequence[Sample], classes: Sequence[str]) -> Contender:
    if (path / JOURNAL_NAME).exists():
        answers = _in_results(path, samples)
    else:
        answers = _in_files(path, samples, classes)
    if not answers and any(sample.label for sample in samples):
        raise DataError(f"{path} has no mask for any of the photos, such as {samples[0].photo}")
    return Contender(str(path), None, answers)


def _in_files(path: Path, samples: Sequence[Sample], classes: Sequence[str]) -> Answers:
    files = files_of(path, plain=True)
    if (path / "masks").is_dir():
        files.masks = [name for name in files.masks if name.parts[0] == "masks"]
    stems = {sample.photo.stem for sample in samples}
    _, labels, errors = read_labels(files, None, stems)
    if not labels:  # a folder of images and nothing else: they are the masks
        labels = [MaskImage(files.root / name) for name in files.photos]
    if errors and not (labels and isinstance(labels[0], MaskImage)):
        raise DataError(*errors)
    # The tool's classes need not be called as the labels' are.
    with suppress(DataError):
        classes, labels = (), with_classes(path, labels, classes)[1]
    if not any(label.chosen for label in labels):
        labels = with_classes(path, labels, classes)[1]

    index = PhotoIndex((PurePath(sample.name), sample.photo) for sample in samples)
    names = {sample.photo: sample.name for sample in samples}
    by_id: dict[str, list[Path]] = {}
    for sample in samples:
        by_id.setdefault(sample.label.photo_id if sample.label else "", []).append(sample.photo)
    answers: Answers = {}
    for label in labels:
        photos = by_id.get(label.photo_id) if label.photo_id and not label.photo else None
        photos = photos or index.partners(label, label.source.relative_to(files.root), direct=False)
        if len(photos) > 1:
            raise DataError(f"{label} could be for {photos[0]} or for {photos[1]}")
        if photos and (name := names.get(photos[0])):
            if name in answers:
                raise DataError(f"{answers[name]} and {label} are both for {photos[0]}")
            answers[name] = label.surest()
    return answers


def _in_results(folder: Path, samples: Sequence[Sample]) -> Answers:
    """Match photos by content: a results folder may hold others of the same names."""
    answers: Answers = {}
    with open_journal(folder, write=False) as journal:
        for sample in samples:
            entries = journal.entries_with(digest_of(sample.content()))
            entries.sort(key=lambda entry: entry.source != sample.photo.resolve())
            if entries and (answer := entries[0].answer):
                if (mask := folder / Kind.MASK.path(entries[0].name)).is_file():
                    answers[sample.name] = MaskImage(mask)
                elif answer.status == Status.NO_TONGUE:
                    answers[sample.name] = None
    return answers
