"""Which photos are of one person, so that none is on both sides of a split."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate
from pathlib import Path, PurePath

from tongueseg.datasets.dataset import Dataset
from tongueseg.datasets.pairing import PhotoIndex
from tongueseg.datasets.photo_tables import Column, column_named, photos_by_row, tables_with
from tongueseg.datasets.sample import Sample
from tongueseg.errors import DataError, SettingError
from tongueseg.io.tables import EXACT_DIGITS
from tongueseg.labels.classes import folded, listed
from tongueseg.results.study import PATIENT

SCIENTIFIC = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)

Patients = Callable[[Sample], str | None]


def compiled(pattern: str) -> re.Pattern[str]:
    """Raises `SettingError` if it is not a regular expression."""
    try:
        return re.compile(pattern)
    except re.error as error:
        raise SettingError(f"--patient-pattern is no regular expression: {error}") from error


def by_pattern(pattern: re.Pattern[str]) -> Patients:
    """The pattern's group "patient" in a photo's name, its first, or all that it matches."""
    group = pattern.groupindex.get(PATIENT, min(pattern.groups, 1))

    def patient(sample: Sample) -> str | None:
        match = pattern.search(sample.name)
        return match[group] if match else None

    return patient


def by_table(path: Path, column: str, dataset: Dataset) -> Patients:
    """From a table with a row for each photo or for each patient, on any of its sheets."""
    index = PhotoIndex((PurePath(sample.name), sample.photo) for sample in dataset.samples)
    patients: dict[Path, set[str]] = {}
    for columns in tables_with(path, [column]):
        wanted = column_named(columns, column)
        assert wanted
        ids = patient_ids(wanted, path)
        for row, photo in photos_by_row([c for c in columns if c is not wanted], index):
            if ids[row]:
                patients.setdefault(photo, set()).add(ids[row])
    for photo, given in patients.items():
        if len(set(map(folded, given))) > 1:
            raise DataError(f"{path} gives {photo.name} to the patients {listed(given)}")
    return lambda sample: min(patients.get(sample.photo, ()), default=None)


def _own_or_above(above: str, cell: str) -> str:
    return cell or above


def patient_ids(column: Column, path: Path) -> list[str]:
    """For each row. Raises `DataError` if a spreadsheet has rounded them."""
    # Merged cells leave their value in the first row alone.
    ids = list(accumulate(column.cells, _own_or_above))
    if rounded := _rounded_number(ids):
        raise DataError(
            f"{path}: a spreadsheet has rounded the patients' numbers, as in {rounded}, so "
            "several may have become one: format the column as text, and enter them again"
        )
    return ids


def _rounded_number(ids: list[str]) -> str | None:
    long = {id for id in ids if id.isdecimal() and len(id) > EXACT_DIGITS + 1}
    if len(long) > 1 and not any(id[EXACT_DIGITS:].strip("0") for id in long):
        return min(long)
    return next(filter(SCIENTIFIC.fullmatch, ids), None)


def group_by_patient(dataset: Dataset, patients: Patients) -> None:
    """Give each sample its patient's group, and add an error where a patient is in two splits."""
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
