"""Which photos are of one person, so that none is on both sides of a split."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePath

from tongueseg.errors import DataError
from tongueseg.labels.classes import folded, listed
from tongueseg.labels.dataset import Dataset
from tongueseg.labels.pairing import PhotoIndex
from tongueseg.labels.sample import Sample
from tongueseg.labels.text import explaining, read_table

Patients = Callable[[Sample], str | None]


def by_pattern(pattern: re.Pattern[str]) -> Patients:
    """The pattern's first group in a photo's name, or all that it matches."""

    def patient(sample: Sample) -> str | None:
        match = pattern.search(sample.name)
        return match[min(pattern.groups, 1)] if match else None

    return patient


def by_table(path: Path, column: str, dataset: Dataset) -> Patients:
    """The photos are in whichever other column names most of them."""
    with explaining(path):
        header, *rows = read_table(path)
    names = list(map(folded, header))
    if folded(column) not in names:
        raise DataError(f"{path} has no column {column!r} in its first line, only {listed(header)}")
    if any(len(row) > len(header) and any(row[len(header) :]) for row in rows):
        raise DataError(f"{path} has a row with more cells than its header")
    wanted = names.index(folded(column))
    index = PhotoIndex((PurePath(sample.name), sample.photo) for sample in dataset.samples)

    def patients_if(place: int) -> dict[Path, set[str]]:
        patients: dict[Path, set[str]] = {}
        for row in rows:
            if len(row) > max(place, wanted) and row[place] and row[wanted]:
                photos = index.named(PurePath(row[place].replace("\\", "/")))
                if len(photos) == 1:
                    patients.setdefault(photos[0], set()).add(row[wanted])
        return patients

    def fitness(place: int) -> tuple[int, bool]:
        # Row numbers can match photos called 1.jpg, 2.jpg as well as their names do.
        return len(patients_if(place)), bool(re.search("file|photo|image|文件|图", names[place]))

    others = [place for place in range(len(header)) if place != wanted]
    patients = patients_if(max(others, key=fitness)) if others else {}
    for photo, ids in patients.items():
        if len(set(map(folded, ids))) > 1:
            raise DataError(f"{path} gives {photo.name} to the patients {listed(ids)}")
    return lambda sample: min(patients.get(sample.photo, ()), default=None)


def group_by_patient(dataset: Dataset, patients: Patients) -> None:
    first: dict[str, Sample] = {}
    for number, sample in enumerate(dataset.samples):
        if not (patient := folded(patients(sample) or "")):
            dataset.errors.append(f"{sample.photo}: the pattern or table gives it no patient")
            continue
        dataset.samples[number] = replace(sample, group=f"patient {patient}")
        if (other := first.setdefault(patient, sample)).split != sample.split:
            dataset.errors.append(
                f"{sample.photo}: it is in {sample.split or 'no split'}, but the same patient's "
                f"{other.photo} is in {other.split or 'no split'}"
            )
