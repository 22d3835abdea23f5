"""CSV that opens properly in Excel, and in which a file's name stays text."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from typing import Literal

NUMBER = re.compile(r"[-+]?\d*[.,]?\d+")
FORMULA_STARTS = (*"=+-@ \t\r\n", *"\uff1d\uff0b\uff0d\uff20")  # with their full-width forms


def path_cell(path: str) -> str:
    """With "./" in front, a spreadsheet sees text and a program still sees the same path."""
    return f"./{path}" if path.startswith(FORMULA_STARTS) else path


def text_cell(text: str) -> str:
    """With "'" in front of what a spreadsheet would take for a formula. A number stays one."""
    return f"'{text}" if text.startswith(FORMULA_STARTS) and not NUMBER.fullmatch(text) else text


def encode_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """Line by line. Excel reads UTF-8 only after a byte-order mark."""
    yield codecs.BOM_UTF8 + _line(header, csv.QUOTE_MINIMAL)
    for row in rows:
        yield _line(row, csv.QUOTE_NONNUMERIC)


def _line(cells: Sequence[object], quoting: Literal[0, 2]) -> bytes:
    line = StringIO()
    csv.writer(line, quoting=quoting).writerow(cells)
    return line.getvalue().encode(errors="backslashreplace")
