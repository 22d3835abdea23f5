"""Masks for photos named elsewhere: another tool's predictions, or a user's corrections."""

from collections.abc import Sequence
from pathlib import Path, PurePath

from tongueseg.datasets.dataset import with_classes
from tongueseg.datasets.from_results import labels_by_picture
from tongueseg.datasets.pairing import PhotoIndex
from tongueseg.datasets.sample import Sample
from tongueseg.datasets.scanning import files_of, read_labels
from tongueseg.errors import DataError
from tongueseg.labels.annotation import Annotation
from tongueseg.labels.format_names import Format
from tongueseg.labels.masks import MaskImage
from tongueseg.results.layout import results_folder_of


def match_labels(
    path: Path, samples: Sequence[Sample], classes: Sequence[str], format: Format | None = None
) -> dict[Path, Annotation]:
    """The labels under `path`, by the photo of the sample that each is for. Some may have none."""
    if results := results_folder_of(path):
        known = labels_by_picture(results, samples)
        # Failing that, a subfolder of masks or labels is matched by name, as any tool's would be.
        if known or results == path.resolve():
            return known
    index = PhotoIndex((PurePath(sample.name), sample.photo) for sample in samples)
    by_id: dict[str, list[Path]] = {}
    for sample in samples:
        by_id.setdefault(sample.label.photo_id if sample.label else "", []).append(sample.photo)
    root, labels = _labels_in(path, {sample.photo for sample in samples}, classes, format)
    matched: dict[Path, Annotation] = {}
    for label in sorted(labels, key=lambda label: len(label.source.parts)):
        photos = by_id.get(label.photo_id) if label.photo_id and not label.photo else None
        match photos or index.partners(label, label.source.relative_to(root), direct=False):
            case [first, second, *_]:
                raise DataError(f"{label} could be for {first} or for {second}")
            case [photo] if photo in matched:
                # What lies further down, such as overlays/a.png under a.png, is not the mask.
                if len(label.source.parts) == len(matched[photo].source.parts):
                    raise DataError(f"{matched[photo]} and {label} are both for {photo}")
            case [photo]:
                matched[photo] = label.surest()
    return matched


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
        raise DataError(*dict.fromkeys(errors.values()))
    try:
        return files.root, with_classes(path, labels, classes)[1]
    except DataError:  # a tool's classes need not be called as the labels' are
        return files.root, with_classes(path, labels, ())[1]
