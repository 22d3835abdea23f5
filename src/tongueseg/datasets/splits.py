"""A set's own division into train, val and test."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePath

from tongueseg.datasets import layout
from tongueseg.datasets.sample import Sample
from tongueseg.labels.formats import yolo


def with_splits(samples: list[Sample], root: Path, listed: Mapping[Path, str]) -> list[Sample]:
    """From lists of photos, YOLO's settings, the labels' own word, or the names of folders."""
    folders: dict[tuple[str, ...], str] = {}
    for split, folder in yolo.places_of_splits(root):
        if named := tuple(layout.places(folder.split("/"))):
            folders.setdefault(named, layout.split_of(named) or split)

    def split_of(sample: Sample) -> str:
        parents = PurePath(sample.name).parent.parts
        split = listed.get(sample.photo) or folders.get(tuple(layout.places(parents)))
        if label := sample.label:
            place = label.source.relative_to(root)
            split = split or layout.split_named(label.split)
            split = split or layout.split_of([*place.parent.parts, *parents])
            if label.is_one_of_many:
                split = split or layout.split_named(place.stem)
        return split or layout.split_of(parents)

    return [replace(sample, split=split_of(sample)) for sample in samples]
