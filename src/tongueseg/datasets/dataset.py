"""A labelled set: its photos paired with their labels, and what is wrong with the pairs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from tongueseg.datasets import layout
from tongueseg.datasets.from_results import entries_of, label_of
from tongueseg.datasets.pairing import LABEL_SUFFIX, PhotoIndex
from tongueseg.datasets.sample import Sample
from tongueseg.datasets.scanning import Files, files_of, read_labels, scan
from tongueseg.datasets.split_lists import read_split_lists
from tongueseg.datasets.splits import with_splits
from tongueseg.errors import DataError
from tongueseg.labels.annotation import Annotation
from tongueseg.labels.classes import choose_classes, doubtful_class, folded
from tongueseg.labels.format_names import Format
from tongueseg.labels.masks import VALUE, MaskImage
from tongueseg.results.entry import Entry
from tongueseg.results.layout import results_folder_of
from tongueseg.results.rows import outcome

ERRORS_SHOWN = 10


@dataclass
class Dataset:
    """A set as it was read. Its findings are lines that each name a file."""

    path: Path
    format: Format | None = None  # None: it has no labels, and so no tongues
    classes: frozenset[str] = frozenset()
    is_results_folder: bool = False
    has_split_lists: bool = False
    samples: list[Sample] = field(default_factory=list)
    unpaired: list[Annotation] = field(default_factory=list)  # labels without a photo
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    adjustments: dict[str, str] = field(default_factory=dict)  # labels moved to fit, by sample

    @property
    def all_errors(self) -> list[str]:
        """With one for each label that has no photo."""
        advice = "" if self.samples else ": if the photos are elsewhere, give --photos"
        return self.errors + [
            f"{label}: there is no photo for it{advice}" for label in self.unpaired
        ]

    def stop_on_errors(self) -> None:
        """Raises `DataError` with the first few, if there are any."""
        if len(errors := self.all_errors) > ERRORS_SHOWN:
            more = f"and {len(errors) - ERRORS_SHOWN:,} more, which `tongueseg check` lists"
            errors = [*errors[:ERRORS_SHOWN], more]
        if errors:
            raise DataError(*errors)


def find_samples(path: Path) -> list[Sample]:
    """The samples of a set that is known to be sound."""
    dataset = read_dataset(path)
    dataset.stop_on_errors()
    return dataset.samples


def read_dataset(
    path: Path,
    classes: Sequence[str] = (),
    format: Format | None = None,
    photos_folder: Path | None = None,
) -> Dataset:
    """`path` is a folder or one label file. No image is opened yet."""
    if results := results_folder_of(path):
        entries, files = entries_of(results), scan(results)
        known = {entry.source for entry in entries}
        # Photos that it does not know show that it was made into a set of the usual kind.
        if not photos_folder and all((results / p).resolve() in known for p in files.photos):
            return _of_results(path, files, entries)
    files = files_of(path, plain=format in (None, Format.MASKS))
    listing = scan(photos_folder) if photos_folder else files
    photos = [(name, listing.root / name) for name in listing.photos]
    found_format, labels, unread = read_labels(files, format, {name.stem for name, _ in photos})
    if not labels and not unread:
        if format or not files.is_bare:
            wanted = f"{format} labels" if format else "labels that tongueseg can read"
            raise DataError(f"{path} has no {wanted}: see the layouts in docs/labels.md")
        if not photos:
            raise DataError(f"there are no photos in {path}")

    chosen, labels = with_classes(path, labels, classes)
    dataset = Dataset(path, found_format, chosen, errors=list(dict.fromkeys(unread.values())))
    index, is_whole = PhotoIndex(photos), bool(labels) and not files.is_one_file
    # A photo whose label cannot be read needs no second error.
    excused = {photo for name in unread for photo in index.named(name.with_suffix(LABEL_SUFFIX))}
    for sample in _split(dataset, _samples(dataset, labels, files, photos, index), files, index):
        if sample.label or not (labels or unread) or layout.shows_no_tongue(PurePath(sample.name)):
            dataset.samples.append(sample)
        elif dataset.has_split_lists and not sample.split:
            dataset.warnings.append(f"{sample.photo}: it has no label and no split, so is left out")
        elif is_whole and sample.photo not in excused:
            dataset.errors.append(
                f"{sample.photo}: it has no label. If it shows no tongue, give it an empty one "
                "or move it into a folder called no-tongue"
            )
    return dataset


def _of_results(path: Path, files: Files, entries: list[Entry]) -> Dataset:
    dataset, samples = Dataset(path, Format.MASKS, is_results_folder=True), []
    for entry in entries:
        if entry.is_outlined or (entry.edit_problem and not entry.missing):
            name = _name(PurePath(entry.name + entry.source.suffix))
            samples.append(Sample(name, entry.source, label_of(entry, files.root)))
        else:
            cause = outcome(entry).message or "it has not been segmented yet"
            dataset.warnings.append(f"{entry.source} is left out: {cause}")
    if not samples:
        raise DataError(f"none of the photos of {path} is at its place, with an outline")
    index = PhotoIndex((PurePath(sample.name), sample.photo) for sample in samples)
    dataset.samples = _split(dataset, samples, files, index)
    return dataset


def _samples(
    dataset: Dataset,
    labels: list[Annotation],
    files: Files,
    photos: list[tuple[PurePath, Path]],
    index: PhotoIndex,
) -> list[Sample]:
    """Every photo, labelled or not."""
    names = {photo: _name(name) for name, photo in photos}
    paired = _pair(dataset, labels, files, index)
    for photo, label in paired.items():
        if photo not in names:  # the label brings it from outside the set
            place = label.source.relative_to(files.root)
            suffix = PurePath(label.photo).suffix if photo == label.source else photo.suffix
            name = place.with_suffix(suffix) if label.per_photo else PurePath(photo.name)
            names[photo] = _name(name)
            index.add(name, photo)
    return [Sample(name, photo, paired.get(photo)) for photo, name in names.items()]


def _split(
    dataset: Dataset, samples: list[Sample], files: Files, index: PhotoIndex
) -> list[Sample]:
    """In order of name. A stray line is an error if it may mean a photo that is in no split."""
    if not samples:
        return []
    listed = read_split_lists(files, index)
    samples = with_splits(samples, files.root, listed.splits)
    dataset.has_split_lists = bool(listed.splits)
    dataset.errors += listed.errors
    are_all_placed = all(sample.split or not sample.label for sample in samples)
    (dataset.warnings if are_all_placed else dataset.errors).extend(listed.strays)
    return sorted(samples, key=lambda sample: sample.name)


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
    companions = {name for label in told if label.tongues for name in label.classes}
    for number, label in enumerate(told):
        is_emptied = label.shapes and not label.tongues
        if is_emptied and (name := doubtful_class(label.classes, chosen, companions, bool(asked))):
            problem = f"is {name!r} the tongue? Rename it, or name each class with --label"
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
