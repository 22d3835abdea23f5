"""Masks for photos named elsewhere: another tool's predictions, or a user's corrections."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath

from tongueseg.batch.journal import digest_of, open_journal
from tongueseg.batch.layout import JOURNAL_NAME, Kind, Status
from tongueseg.errors import DataError, PhotoError
from tongueseg.labels.annotation import Annotation
from tongueseg.labels.dataset import with_classes
from tongueseg.labels.format_names import Format
from tongueseg.labels.masks import MaskImage
from tongueseg.labels.pairing import PhotoIndex
from tongueseg.labels.sample import Sample
from tongueseg.labels.scanning import files_of, read_labels

Answers = Mapping[Path, Annotation]  # by photo


def find_answers(
    path: Path, samples: Sequence[Sample], classes: Sequence[str], format: Format | None = None
) -> Answers:
    if (path / JOURNAL_NAME).exists() and format in (None, Format.MASKS):
        return _in_results(path, samples)
    index = PhotoIndex((PurePath(sample.name), sample.photo) for sample in samples)
    by_id: dict[str, list[Path]] = {}
    for sample in samples:
        by_id.setdefault(sample.label.photo_id if sample.label else "", []).append(sample.photo)
    root, labels = _labels_in(path, {sample.photo for sample in samples}, classes, format)
    answers: dict[Path, Annotation] = {}
    for label in sorted(labels, key=lambda label: len(label.source.parts)):
        photos = by_id.get(label.photo_id) if label.photo_id and not label.photo else None
        match photos or index.partners(label, label.source.relative_to(root), direct=False):
            case [first, second, *_]:
                raise DataError(f"{label} could be for {first} or for {second}")
            case [photo] if photo in answers:
                # What lies further down, such as overlays/a.png under a.png, is not the mask.
                if len(label.source.parts) == len(answers[photo].source.parts):
                    raise DataError(f"{answers[photo]} and {label} are both for {photo}")
            case [photo]:
                answers[photo] = label.surest()
    return answers


def _labels_in(
    path: Path, photos: set[Path], classes: Sequence[str], format: Format | None
) -> tuple[Path, list[Annotation]]:
    files = files_of(path, plain=format is None)
    if (path / "masks").is_dir():
        files.masks = [name for name in files.masks if name.parts[0] == "masks"]
    _, labels, errors = read_labels(files, format, {photo.stem for photo in photos})
    if not labels:  # a folder of images and nothing else: they are the masks
        images = (files.root / name for name in files.photos)
        labels = [MaskImage(image) for image in images if image.resolve() not in photos]
    if errors and not (labels and isinstance(labels[0], MaskImage)):
        raise DataError(*errors)
    try:
        return files.root, with_classes(path, labels, classes)[1]
    except DataError:  # a tool's classes need not be called as the labels' are
        return files.root, with_classes(path, labels, ())[1]


def _in_results(folder: Path, samples: Sequence[Sample]) -> Answers:
    """Match photos by content: a results folder may hold others of the same names."""
    answers: dict[Path, Annotation] = {}
    with open_journal(folder, write=False) as journal:
        for sample in samples:
            try:
                entries = journal.entries_with(digest_of(sample.content()))
            except PhotoError:
                continue
            entries.sort(key=lambda entry: entry.source != sample.photo.resolve())
            if entries and (answer := entries[0].answer):
                if (mask := folder / Kind.MASK.path(entries[0].name)).is_file():
                    answers[sample.photo] = MaskImage(mask)
                elif answer.status == Status.NO_TONGUE:
                    answers[sample.photo] = Annotation(folder / JOURNAL_NAME)
    return answers
