"""A labelled set: its photos paired with their labels, and what is wrong with the pairs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from tongueseg.batch.journal import open_journal
from tongueseg.batch.layout import JOURNAL_NAME
from tongueseg.errors import DataError
from tongueseg.labels import layout
from tongueseg.labels.annotation import Annotation
from tongueseg.labels.classes import choose_classes, folded, misspelt
from tongueseg.labels.format_names import Format
from tongueseg.labels.masks import VALUE, MaskImage
from tongueseg.labels.pairing import PhotoIndex
from tongueseg.labels.sample import Sample
from tongueseg.labels.scanning import Files, files_of, read_labels, scan
from tongueseg.labels.splits import with_splits

ERRORS_SHOWN = 10


@dataclass(frozen=True)
class Reading:
    """What the files alone may not tell."""

    classes: Sequence[str] = ()
    format: Format | None = None
    photos: Path | None = None  # if they are not with the labels


@dataclass
class Dataset:
    path: Path
    format: Format | None = None  # None: it has no labels, and so no tongues
    classes: frozenset[str] = frozenset()
    samples: list[Sample] = field(default_factory=list)
    unpaired: list[Annotation] = field(default_factory=list)  # labels without a photo
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def all_errors(self) -> list[str]:
        advice = "" if self.samples else ": if the photos are elsewhere, give --photos"
        return self.errors + [
            f"{label}: there is no photo for it{advice}" for label in self.unpaired
        ]

    def stop_on_errors(self) -> None:
        if errors := self.all_errors:
            hidden = len(errors) - ERRORS_SHOWN
            more = [f"and {hidden:,} more, which `tongueseg check` lists"] * (hidden > 0)
            raise DataError(*errors[:ERRORS_SHOWN], *more)


def find_samples(path: Path) -> list[Sample]:
    """The samples of a set that is known to be sound."""
    dataset = read_dataset(path, Reading())
    dataset.stop_on_errors()
    return dataset.samples


def read_dataset(path: Path, reading: Reading) -> Dataset:
    """`path` is a folder or one label file. No image is opened yet."""
    files = files_of(path, plain=reading.format in (None, Format.MASKS))
    root, listed = (reading.photos, scan(reading.photos)) if reading.photos else (files.root, files)
    journalled = [] if listed.photos else _photos_of_results(files.root)
    photos = journalled or [(name, root / name) for name in listed.photos]
    format, labels, errors = read_labels(files, reading.format, {n.stem for n, _ in photos})
    if journalled and format in (Format.COCO, Format.LABEL_STUDIO):
        # These call a photo by its own path, not by the name of its outputs.
        top = os.path.commonpath([photo.parent for _, photo in journalled])
        photos = [(photo.relative_to(top), photo) for _, photo in journalled]
    if not labels and not errors:
        if reading.format or not files.is_bare:
            wanted = f"{format} labels" if format else "labels that tongueseg can read"
            raise DataError(f"{path} has no {wanted}: see the layouts in docs/labels.md")
        if not photos:
            raise DataError(f"there are no photos in {path}")

    classes, labels = with_classes(path, labels, reading.classes)
    dataset = Dataset(path, format, classes, errors=list(errors))
    is_whole = bool(labels) and not (journalled or files.is_one_file)
    unread = " ".join(errors[:1000])  # a photo whose label is among these needs no second error
    for sample in _samples(dataset, labels, files, photos):
        if sample.label or not (labels or errors) or layout.shows_no_tongue(PurePath(sample.name)):
            dataset.samples.append(sample)
        elif files.lists and not sample.split:
            dataset.warnings.append(f"{sample.photo}: it has no label and no split, so is left out")
        elif is_whole and f"{sample.photo.stem}." not in unread:
            dataset.errors.append(
                f"{sample.photo}: it has no label. If it shows no tongue, give it an empty one "
                "or move it into a folder called no-tongue"
            )
    return dataset


def _samples(
    dataset: Dataset, labels: list[Annotation], files: Files, photos: list[tuple[PurePath, Path]]
) -> list[Sample]:
    """Every photo, labelled or not, in order of name."""
    names, index = {photo: _name(name) for name, photo in photos}, PhotoIndex(photos)
    paired = _pair(dataset, labels, files, index)
    for photo, label in paired.items():  # a label may bring its photo from outside the set
        place = label.source.relative_to(files.root)
        suffix = PurePath(label.photo).suffix if photo == label.source else photo.suffix
        name = _name(place.with_suffix(suffix) if label.per_photo else PurePath(photo.name))
        names.setdefault(photo, name)
    samples = [Sample(name, photo, paired.get(photo)) for photo, name in names.items()]
    return sorted(with_splits(samples, files, index, dataset.errors), key=lambda s: s.name)


def with_classes(
    path: Path, labels: list[Annotation], asked: Sequence[str]
) -> tuple[frozenset[str], list[Annotation]]:
    """The classes that are the tongue, and the labels, told so."""
    marked = {shape.label for label in labels for shape in label.shapes if not shape.paint}
    used = {name for label in labels for name in label.classes} or marked
    declared = marked.union(*{label.declared for label in labels})
    if labels and isinstance(labels[0], MaskImage):
        # Which values masks hold is known only once they are opened.
        declared |= {name for name in asked if VALUE.fullmatch(folded(name)) or not used}
    try:
        chosen = choose_classes(used, declared, asked if labels else ())
    except DataError as error:
        raise DataError(f"{path}: {error}") from error
    told = [replace(label, chosen=chosen) for label in labels]
    for number, label in enumerate(told):
        emptied = not asked and label.shapes and not label.tongues
        if emptied and (near := misspelt(label.classes, chosen)):
            problem = f"is {near!r} the tongue? Rename it, or name each class with --label"
            told[number] = replace(label, problem=problem)
    return chosen, told


def _pair(
    dataset: Dataset, labels: list[Annotation], files: Files, index: PhotoIndex
) -> dict[Path, Annotation]:
    paired: dict[Path, Annotation] = {}
    for label in labels:
        match index.partners(label, label.source.relative_to(files.root)):
            case []:
                dataset.unpaired.append(label)
            case [photo] if photo in paired:
                dataset.errors.append(f"{photo}: it has two labels, {paired[photo]} and {label}")
            case [photo]:
                paired[photo] = label
            case [first, second, *_]:
                dataset.errors.append(f"{label}: {first} and {second} share a name: rename one")
    return paired


def _name(name: PurePath) -> str:
    below = name.parts[1:] if name.parts[0] == "images" and len(name.parts) > 1 else name.parts
    return "/".join(below)


def _photos_of_results(folder: Path) -> list[tuple[PurePath, Path]]:
    """A results folder knows its photos, by the name of their outputs."""
    for results in (folder, folder.absolute().parent):
        if (results / JOURNAL_NAME).exists():
            with open_journal(results, write=False) as journal:
                entries = [entry for entry in journal.entries() if os.path.lexists(entry.source)]
            return [(PurePath(e.name + e.source.suffix), e.source) for e in entries]
    return []
