"""CSV that opens properly in Excel, and in which a file's name stays text."""

import codecs
import csv
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO

FORMULA_STARTS = (*"=+-@ \t\r\n", *"\uff1d\uff0b\uff0d\uff20")  # with their full-width forms


def path_cell(path: str) -> str:
    """With "./" in front, a spreadsheet sees text and a program still sees the same path."""
    return f"./{path}" if path.startswith(FORMULA_STARTS) else path


def encode_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """Line by line. Excel reads UTF-8 only after a byte-order mark."""
    yield codecs.BOM_UTF8 + ",".join(header).encode() + b"\r\n"
    for row in rows:
        line = StringIO()
        csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(row)
        yield line.getvalue().encode(errors="backslashreplace")
