"""Reading tables as spreadsheets save them."""

import csv
import re
from functools import partial
from io import BytesIO, StringIO
from pathlib import Path

from tongueseg.io.text import read_bytes, read_text

Rows = list[list[str]]

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
DELIMITERS = ",;\t"
STATED_DELIMITER = re.compile(r'\s*"?sep=(.)"?[^\r\n]*', re.IGNORECASE)
TITLE_ROWS = 10  # the header is among a sheet's first
EXACT_DIGITS = 15  # all that a spreadsheet keeps of a number


def read_sheets(path: Path) -> list[Rows]:
    """Each sheet of a workbook, or the one of a CSV file: rows that are not blank, as text."""
    sheets = _workbook(path) if path.suffix.lower() in WORKBOOK_SUFFIXES else [_csv(path)]
    return [[row for row in sheet if any(row)] for sheet in sheets]


def read_table(path: Path) -> Rows:
    """The first sheet's rows."""
    return read_sheets(path)[0]


def _csv(path: Path) -> Rows:
    text, delimiters = read_text(path), DELIMITERS
    if stated := STATED_DELIMITER.match(text):
        text, delimiters = text[stated.end() :], stated[1]

    def rows(delimiter: str) -> Rows:
        reader = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        return [[cell.strip() for cell in row] for row in reader]

    return max(map(rows, delimiters), key=lambda table: sum(len(row) > 1 for row in table))


def _workbook(path: Path) -> list[Rows]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_filelike(BytesIO(read_bytes(path))) as book:
            read = partial(book.get_sheet_by_name, load_merged_cells=False)
            sheets = [read(name).to_python() for name in book.sheet_names]
    except CalamineError as error:
        raise ValueError(f"it is not a workbook that can be read: {error}") from error
    return [[[*map(_as_text, row)] for row in sheet] for sheet in sheets]


def _as_text(cell: object) -> str:
    return f"{cell:.{EXACT_DIGITS}G}" if isinstance(cell, float) else str(cell).strip()
