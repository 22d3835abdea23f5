"""Users' tables about photos: finding the header, and the photos that each row names."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path, PurePath
from typing import NamedTuple

from tongueseg.datasets.pairing import PhotoIndex
from tongueseg.errors import DataError
from tongueseg.io.photo.formats import SUFFIXES
from tongueseg.io.tables import TITLE_ROWS, Rows, read_sheets
from tongueseg.io.text import explaining
from tongueseg.labels.classes import folded, listed

PHOTO_TITLE = re.compile(
    r"(file|photo|image|picture|文件|图片|图像|照片)[\s_]?(name|path|名)?[\s_]?\d*$"
)
CELL_SEPARATORS = re.compile("[\n,;|\u3001\uff0c\uff1b]")


class Column(NamedTuple):
    """One column of a table. All of a table's have the same number of cells."""

    title: str
    cells: list[str]


def tables_with(path: Path, titles: Sequence[str]) -> list[list[Column]]:
    """Each sheet whose header has one of `titles`. Raises `DataError` if none has."""
    with explaining(path):
        sheets = read_sheets(path)
    tables = [table for sheet in sheets if (table := _from_header(sheet, titles))]
    if not tables:
        found = max((row for sheet in sheets for row in sheet[:TITLE_ROWS]), key=len, default=[])
        wanted = " or ".join(map(repr, titles))
        raise DataError(f"{path} has no column {wanted}, only {listed(filter(None, found))}")
    return [_columns_of(table, path) for table in tables]


def whole_table(path: Path, likely_title: str) -> list[Column]:
    """The sheets that share the first one's header, as one table. A title above it is left out."""
    with explaining(path):
        sheets = [sheet for sheet in read_sheets(path) if sheet]
    tables = [table for sheet in sheets if (table := _from_header(sheet, [likely_title]))]
    tables = tables or [sheet[_header_row(sheet) :] for sheet in sheets]
    if not (tables := [table for table in tables if len(table) > 1]):
        raise DataError(f"{path} has no rows under a header")
    header = tables[0][0]
    rows = [row for table in tables if table[0] == header for row in table[1:]]
    return [c for c in _columns_of([header, *rows], path) if c.title or any(c.cells)]


def _header_row(sheet: Rows) -> int:
    return next((n for n, row in enumerate(sheet[:TITLE_ROWS]) if sum(map(bool, row)) > 1), 0)


def _columns_of(table: Rows, path: Path) -> list[Column]:
    """From rows, of which the first is the header."""
    header, *rows = table
    if any(any(row[len(header) :]) for row in rows):
        raise DataError(f"{path} has a row with more cells than its header")
    columns = [*zip_longest(*table, fillvalue="")][: len(header)]
    return [Column(title, cells) for title, *cells in columns]


def column_named(columns: Sequence[Column], title: str) -> Column | None:
    """Whatever its case, and whatever parts its words."""
    return next((column for column in columns if _plain(column.title) == _plain(title)), None)


def _plain(title: str) -> str:
    return re.sub(r"[\s_-]", "", folded(title))


def photos_by_row(columns: Sequence[Column], index: PhotoIndex) -> list[tuple[int, Path]]:
    """From the columns that plainly hold photos or, failing those, the one that names most."""
    plain, best = [], list[tuple[int, Path]]()
    for column in columns:
        named = [(n, photo) for n, cell in enumerate(column.cells) for photo in _in(cell, index)]
        # Row numbers can match photos called 1.jpg, 2.jpg as well as their names do.
        if holds_photos(column):
            plain += named
        best = max(best, named, key=lambda found: len({photo for _, photo in found}))
    return plain or best


def holds_photos(column: Column) -> bool:
    """Whether its title or its cells' suffixes say so."""
    has_suffixes = any(PurePath(cell).suffix.lower() in SUFFIXES for cell in column.cells)
    return has_suffixes or PHOTO_TITLE.match(folded(column.title)) is not None


def _from_header(sheet: Rows, titles: Sequence[str]) -> Rows:
    """Without a title above it; empty if no row at the top names one of the columns."""
    for number, row in enumerate(sheet[:TITLE_ROWS]):
        if {*map(_plain, titles)} & {*map(_plain, row)} and sum(map(bool, row)) > 1:
            return sheet[number:]
    return []


def _in(cell: str, index: PhotoIndex) -> list[Path]:
    for names in ([cell], CELL_SEPARATORS.split(cell)):
        fits = [index.named(PurePath(name.strip().replace("\\", "/"))) for name in names if name]
        if photos := [fit[0] for fit in fits if len(fit) == 1]:
            return photos
    return []
