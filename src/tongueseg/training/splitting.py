"""Which photos train, and which validate."""

import zlib
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path, PurePath
from typing import NamedTuple

from tongueseg.datasets.dataset import find_samples
from tongueseg.datasets.sample import Sample
from tongueseg.errors import DataError
from tongueseg.io.spreadsheet import encode_table, path_cell
from tongueseg.training.recipe import Recipe

Sets = dict[str, list[Sample]]


class Split(NamedTuple):
    """Each side's samples, by their set's name."""

    training: Sets
    validation: Sets

    def table(self) -> Iterator[bytes]:
        """CSV, with checksums that show a later change to a photo or label."""
        return encode_table(
            ["file", "set", "side", "checksum"],
            (
                [path_cell(sample.name), path_cell(name), side, sample.checksum]
                for side, sets in self._asdict().items()
                for name, samples in sets.items()
                for sample in samples
            ),
        )


def all_of(sets: Sets) -> list[Sample]:
    """The samples of every set, in one list."""
    return [sample for samples in sets.values() for sample in samples]


def split_sets(
    data: Path, recipe: Recipe, samples_in: Callable[[Path], list[Sample]] = find_samples
) -> Split:
    """A set's own split is kept, and its test photos are left alone."""
    split, samples_in = Split({}, {}), cache(samples_in)
    for name, photo_set in recipe.sets.items():
        folder = data / photo_set.folder
        samples = samples_in(folder)
        if not any(sample.label for sample in samples) and not photo_set.no_tongue:
            raise DataError(
                f"{folder} has no labels: add them or, "
                f"if its photos show no tongue, give the set {name!r} `no_tongue = true`"
            )
        samples = [s for s in samples if fnmatchcase(PurePath(s.name).name, photo_set.pattern)]
        own = [sample for sample in samples if sample.split == "val"]
        rest = [sample for sample in samples if sample.split not in ("val", "test")]
        held_out = set() if own else _held_out(rest, recipe)
        split.validation[name] = own + [s for s in rest if _group(s) in held_out]
        split.training[name] = [s for s in rest if _group(s) not in held_out]
        if not split.training[name]:
            raise DataError(f"the set {name!r} has no training photos in {folder}")
    return split


def _held_out(samples: list[Sample], recipe: Recipe) -> set[str]:
    """By a hash of each group's name, so that with a share, adding photos moves no others."""
    groups = sorted(set(map(_group, samples)), key=lambda group: (rank_of(group), group))
    if recipe.validation_photos is None:
        return {group for group in groups if rank_of(group) < recipe.validation_share}
    tongues = dict.fromkeys(groups, 0)
    for sample in samples:
        tongues[_group(sample)] += sample.has_tongue is not False
    held_out, taken, total = set(), 0, sum(tongues.values())
    for group in groups:
        if taken < recipe.validation_photos and 2 * (taken + tongues[group]) <= total:
            held_out.add(group)
            taken += tongues[group]
    return held_out


def _group(sample: Sample) -> str:
    return sample.group or sample.name


def rank_of(group: str) -> float:
    """From 0 to 1, by a hash of the name: those under a share are held out."""
    return zlib.crc32(PurePath(group).name.encode(errors="surrogateescape")) / 2**32
