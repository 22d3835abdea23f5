"""A set's own division into train, val and test."""

from dataclasses import replace
from pathlib import Path, PurePath

from tongueseg.labels import layout
from tongueseg.labels.formats import yolo
from tongueseg.labels.pairing import PhotoIndex
from tongueseg.labels.sample import Sample
from tongueseg.labels.scanning import Files
from tongueseg.labels.text import explaining, read_lines


def with_splits(
    samples: list[Sample], files: Files, index: PhotoIndex, errors: list[str]
) -> list[Sample]:
    """From lists of photos, YOLO's settings, the labels' own word, or the names of folders."""
    listed, folders = _listed(files, index, errors), _yolo_folders(files.root)

    def split_of(sample: Sample) -> str:
        parents = PurePath(sample.name).parent.parts
        split = listed.get(sample.photo) or folders.get(tuple(layout.places(parents)))
        if label := sample.label:
            place = label.source.relative_to(files.root)
            split = split or layout.split_named(label.split)
            split = split or layout.split_of([*place.parent.parts, *parents])
            if label.is_one_of_many:
                split = split or layout.split_named(place.stem)
        return split or layout.split_of(parents)

    return [replace(sample, split=split_of(sample)) for sample in samples]


def _listed(files: Files, index: PhotoIndex, errors: list[str]) -> dict[Path, str]:
    # VOC has lists for other tasks too.
    lists = [name for name in files.lists if name.parent.name == "Segmentation"] or files.lists
    splits: dict[Path, str] = {}
    for name in lists:
        split = layout.split_of([name.stem])
        with explaining(files.root / name):
            lines = read_lines(files.root / name)
        for line in (line.replace("\\", "/") for line in lines):
            photos = index.named(PurePath(line), split) or index.named(PurePath(line.split()[0]))
            if len(photos) == 1 and splits.setdefault(photos[0], split) != split:
                errors.append(f"{photos[0]}: it is listed under {splits[photos[0]]} and {split}")
    return splits


def _yolo_folders(root: Path) -> dict[tuple[str, ...], str]:
    settings = yolo.settings_in(root)
    splits: dict[tuple[str, ...], str] = {}
    for split in layout.SPLITS:
        given = settings.get(split) or []
        for folder in given if isinstance(given, list) else [given]:
            if place := tuple(layout.places(str(folder).replace("\\", "/").split("/"))):
                splits.setdefault(place, layout.split_of(place) or split)
    return splits
