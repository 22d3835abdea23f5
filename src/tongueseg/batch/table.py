"""results.csv, written afresh from the journal."""

import csv
import hashlib
from itertools import count
from pathlib import Path

from tongueseg.batch.folder import ResultsFolder
from tongueseg.batch.journal import Answer, Entry
from tongueseg.batch.layout import TABLE_NAME, Kind, Status
from tongueseg.errors import OutputError
from tongueseg.files import replacing

HEADER = "file,status,mask,confidence,message,tongues,x0,y0,x1,y1,folder"
FORMULA_STARTS = (*"=+-@ \t\r\n", *"\uff1d\uff0b\uff0d\uff20")  # with their full-width forms


def write_table(folder: ResultsFolder) -> Path | None:
    """Returns where a table that the user had changed was moved to, if there was one."""
    path, kept = folder.path / TABLE_NAME, None
    try:
        with replacing(path) as part:
            # Excel reads UTF-8 only after a byte-order mark.
            with part.open(
                "w", encoding="utf-8-sig", errors="backslashreplace", newline=""
            ) as file:
                file.write(HEADER + "\r\n")
                rows = (_row(e, e.answer) for e in folder.journal.entries() if e.answer)
                csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
            with part.open("rb") as written:
                digest = hashlib.file_digest(written, "sha256").hexdigest()
            folder.journal.note_written(TABLE_NAME, digest)
            folder.journal.commit()
            if folder.is_users(TABLE_NAME):
                spare = (path.with_stem(f"{path.stem}-edited-{number}") for number in count(1))
                kept = path.rename(next(name for name in spare if not name.exists()))
    except OSError as error:
        locked = isinstance(error, PermissionError)
        cause = (
            "it is locked, probably open in a spreadsheet. Close it" if locked else error.strerror
        )
        raise OutputError(
            f"cannot write {path}: {cause}. No work is lost: run the same command again"
        ) from error
    return kept


def _row(entry: Entry, answer: Answer) -> list[object]:
    has_mask = answer.status == Status.OK and Kind.MASK in entry.kinds
    notes = [
        answer.message,
        *(f"kept your edited {Kind(k).path(entry.name)}" for k in entry.edited),
    ]
    return [
        # With "./" in front, a spreadsheet sees text and a program still sees the same path.
        f"./{entry.file}" if entry.file.startswith(FORMULA_STARTS) else entry.file,
        answer.status,
        Kind.MASK.path(entry.name) if has_mask else "",
        answer.confidence,
        "; ".join(filter(None, notes)),
        answer.tongues,
        *(answer.box or (None, None, None, None)),
        entry.folder,
    ]
