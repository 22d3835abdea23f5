"""Photos with grades, from a user's table."""

from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import NamedTuple

from tongueseg._utils.reporting import Reporter, counted, first_few
from tongueseg.datasets.pairing import PhotoIndex
from tongueseg.datasets.photo_tables import column_named, photos_by_row, tables_with
from tongueseg.errors import DataError
from tongueseg.io.photo.finding import find_photos
from tongueseg.labels.classes import folded
from tongueseg.measurement.grades import GRADES, SIGNS

GRADE_WORDS = {word: grade for grade, name in enumerate(GRADES) for word in (name, str(grade))}
GRADE_WORDS |= {"无": 0, "轻": 1, "轻度": 1, "重": 2, "重度": 2}


class Grade(NamedTuple):
    """An index into `GRADES`, and who gave it: the table's column `cracks_by` or the like."""

    level: int
    grader: str = ""


Graded = dict[Path, dict[str, Grade]]  # by photo, then by sign


def read_grades(table: Path, photos: Path, reporter: Reporter) -> Graded:
    """A blank cell means "not graded". Rows that name no photo under `photos` are reported."""
    index = PhotoIndex((PurePath(found.name), found.path) for found in find_photos(photos))
    graded: Graded = {}
    for columns in tables_with(table, SIGNS):
        signs = {sign: column for sign in SIGNS if (column := column_named(columns, sign))}
        rows = photos_by_row([c for c in columns if c not in signs.values()], index)
        for sign, column in signs.items():
            graders = column_named(columns, f"{sign}_by")
            for row, photo in rows:
                if cell := column.cells[row]:
                    grade = Grade(_level(cell, table), graders.cells[row] if graders else "")
                    if graded.setdefault(photo, {}).setdefault(sign, grade).level != grade.level:
                        raise DataError(f"{table} gives {photo.name} two grades of {sign}")
        if unmatched := sorted({*range(len(columns[0].cells))} - {row for row, _ in rows}):
            names = first_few([columns[0].cells[row] for row in unmatched])
            reporter.warn(
                f"{table}: no photo was found for {counted(len(unmatched), 'row')}: {names}"
            )
    if not graded:
        raise DataError(f"{table} grades none of the photos in {photos}")
    return graded


def weights_of(grades: Mapping[str, Grade], by_grader: Mapping[str, float]) -> list[float]:
    """For each of `SIGNS`; 0 if it is not graded."""
    return [by_grader.get(grades[sign].grader, 1) if sign in grades else 0 for sign in SIGNS]


def _level(cell: str, table: Path) -> int:
    if (level := GRADE_WORDS.get(folded(cell).removesuffix(".0"))) is None:
        raise DataError(f"{table}: {cell!r} is not a grade: use {', '.join(GRADES)}, or 0, 1, 2")
    return level
