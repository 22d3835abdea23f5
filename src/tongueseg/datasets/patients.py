"""Which photos are of one person, so that none is on both sides of a split."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path, PurePath

from tongueseg.datasets.dataset import Dataset
from tongueseg.datasets.pairing import PhotoIndex
from tongueseg.datasets.sample import Sample
from tongueseg.errors import DataError
from tongueseg.io.photo.formats import SUFFIXES
from tongueseg.io.tables import EXACT_DIGITS, TITLE_ROWS, Rows, read_sheets
from tongueseg.io.text import explaining
from tongueseg.labels.classes import folded, listed

SCIENTIFIC = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
PHOTO_TITLE = re.compile(
    r"(file|photo|image|picture|文件|图片|图像|照片)[\s_]?(name|path|名)?[\s_]?\d*$"
)
CELL_SEPARATORS = re.compile("[\n,;|\u3001\uff0c\uff1b]")

Patients = Callable[[Sample], str | None]


def by_pattern(pattern: re.Pattern[str]) -> Patients:
    """The pattern's first group in a photo's name, or all that it matches."""

    def patient(sample: Sample) -> str | None:
        match = pattern.search(sample.name)
        return match[min(pattern.groups, 1)] if match else None

    return patient


def by_table(path: Path, column: str, dataset: Dataset) -> Patients:
    """From a table with a row for each photo or for each patient, on any of its sheets."""
    with explaining(path):
        sheets = read_sheets(path)
    index = PhotoIndex((PurePath(sample.name), sample.photo) for sample in dataset.samples)
    tables = [table for sheet in sheets if (table := _from_header(sheet, column))]
    if not tables:
        found = max((row for sheet in sheets for row in sheet[:TITLE_ROWS]), key=len, default=[])
        raise DataError(f"{path} has no column {column!r}, only {listed(filter(None, found))}")
    patients: dict[Path, set[str]] = {}
    for header, *rows in tables:
        if any(any(row[len(header) :]) for row in rows):
            raise DataError(f"{path} has a row with more cells than its header")
        wanted = [*map(folded, header)].index(folded(column))
        columns = [*zip_longest(*rows, [""] * len(header), fillvalue="")]
        # Merged cells leave their value in the first row alone.
        ids = [*columns[wanted]]
        for row in range(1, len(ids)):
            ids[row] = ids[row] or ids[row - 1]
        if rounded := _rounded_number(ids):
            raise DataError(
                f"{path}: a spreadsheet has rounded the patients' numbers, as in {rounded}, so "
                "several may have become one: format the column as text, and enter them again"
            )
        others = [pair for n, pair in enumerate(zip(header, columns, strict=False)) if n != wanted]
        for row, photo in _photos_by_row(others, index):
            if ids[row]:
                patients.setdefault(photo, set()).add(ids[row])
    for photo, given in patients.items():
        if len(set(map(folded, given))) > 1:
            raise DataError(f"{path} gives {photo.name} to the patients {listed(given)}")
    return lambda sample: min(patients.get(sample.photo, ()), default=None)


def _from_header(sheet: Rows, column: str) -> Rows:
    """Without a title above it; empty if no row at the top names the column."""
    for number, row in enumerate(sheet[:TITLE_ROWS]):
        if folded(column) in map(folded, row) and sum(map(bool, row)) > 1:
            return sheet[number:]
    return []


def _rounded_number(ids: list[str]) -> str | None:
    long = {id for id in ids if id.isdecimal() and len(id) > EXACT_DIGITS + 1}
    if len(long) > 1 and not any(id[EXACT_DIGITS:].strip("0") for id in long):
        return min(long)
    return next(filter(SCIENTIFIC.fullmatch, ids), None)


def _photos_by_row(
    columns: Sequence[tuple[str, Sequence[str]]], index: PhotoIndex
) -> list[tuple[int, Path]]:
    """From the columns that plainly hold photos or, failing those, the one that names most."""
    plain, best = [], list[tuple[int, Path]]()
    for title, cells in columns:
        named = [(row, photo) for row, cell in enumerate(cells) for photo in _in_cell(cell, index)]
        # Row numbers can match photos called 1.jpg, 2.jpg as well as their names do.
        has_suffixes = any(PurePath(cell).suffix.lower() in SUFFIXES for cell in cells)
        if has_suffixes or PHOTO_TITLE.match(folded(title)):
            plain += named
        best = max(best, named, key=lambda found: len({photo for _, photo in found}))
    return plain or best


def _in_cell(cell: str, index: PhotoIndex) -> list[Path]:
    for names in ([cell], CELL_SEPARATORS.split(cell)):
        fits = [index.named(PurePath(name.strip().replace("\\", "/"))) for name in names if name]
        if photos := [fit[0] for fit in fits if len(fit) == 1]:
            return photos
    return []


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
