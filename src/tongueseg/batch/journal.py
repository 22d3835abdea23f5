"""A results folder's memory: which photo has which name, and which files tongueseg wrote."""

import hashlib
import json
import os
import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tongueseg.batch.layout import JOURNAL_NAME, Kind, Status
from tongueseg.errors import OutputError

FORMAT_VERSION = 2  # version 1 lacks `Entry.records`, and reads as it is
SCHEMA = f"""
CREATE TABLE IF NOT EXISTS photos (
    source BLOB PRIMARY KEY, digest TEXT, position INTEGER NOT NULL, entry TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS photos_by_digest ON photos (digest);
CREATE INDEX IF NOT EXISTS photos_by_position ON photos (position);
CREATE TABLE IF NOT EXISTS names (folded BLOB PRIMARY KEY);
CREATE TABLE IF NOT EXISTS written (path BLOB, digest TEXT, PRIMARY KEY (path, digest));
PRAGMA user_version = {FORMAT_VERSION};
"""


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@dataclass(frozen=True)
class Answer:
    """What the model said of a photo."""

    status: str
    message: str = ""
    confidence: float | None = None
    tongues: int | None = None
    box: list[int] | None = None


@dataclass(frozen=True)
class Entry:
    folder: str  # the absolute input folder
    file: str  # the photo's path from there
    name: str  # its outputs' path under masks/ and the like, without the suffix
    results: str = ""  # where the results folder was then
    digest: str | None = None  # of the photo that its outputs were made from
    made_by: str = ""  # the release and the model
    answer: Answer | None = None  # None until the photo has had its turn
    kinds: list[str] = field(default_factory=list)  # the outputs asked for, in any run
    edited: list[str] = field(default_factory=list)  # those that the user has changed since
    records: dict[str, Any] = field(default_factory=dict)  # by kind: its part of a shared file

    @property
    def source(self) -> Path:
        return Path(self.folder, self.file)

    @property
    def answered(self) -> bool:
        return self.answer is not None and self.answer.status != Status.ERROR

    @property
    def measured(self) -> Answer | None:
        """How measuring went, which with a user's mask may differ from what the model said."""
        if not self.answered:
            return self.answer
        if not (self.answer and (record := self.records.get(Kind.MEASUREMENTS))):
            return None
        answer = Answer(Status.OK) if record["own_mask"] else self.answer
        return replace(
            answer, status=record["status"], message=record.get("message", answer.message)
        )


class Journal:
    """Paths are stored as bytes and ASCII JSON, since file names need not be valid Unicode."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        (last,) = database.execute("SELECT coalesce(max(position), 0) FROM photos").fetchone()
        self._position: int = last
        self._opened_at: int = last

    def entry_at(self, source: Path) -> Entry | None:
        return next(self._select("WHERE source = ?", os.fsencode(source)), None)

    def entries_with(self, digest: str) -> list[Entry]:
        return list(self._select("WHERE digest = ? ORDER BY position DESC", digest))

    def entries(self) -> Iterator[Entry]:
        """In the order in which they were last stored."""
        return self._select("ORDER BY position")

    def unread(self) -> Iterator[Entry]:
        return self._select("WHERE digest IS NULL")

    def least_confident(self, count: int) -> Iterator[Entry]:
        """Of those that have figures. A user's mask needs no review, and comes last."""
        record = f"json_extract(entry, '$.records.{Kind.MEASUREMENTS}"
        chosen = self._database.execute(
            f"SELECT source FROM photos WHERE {record}.status') = 'ok' ORDER BY "
            f"{record}.own_mask'), json_extract(entry, '$.answer.confidence'), position LIMIT ?",
            (count,),
        )
        for (source,) in chosen.fetchall():
            yield from self._select("WHERE source = ?", source)

    def has_seen(self, source: Path) -> bool:
        """Since the journal was opened."""
        where = "photos WHERE source = ? AND position > ?"
        return self._exists(where, os.fsencode(source), self._opened_at)

    def store(self, entry: Entry) -> None:
        self._position += 1
        row = (
            os.fsencode(entry.source),
            entry.digest,
            self._position,
            json.dumps(entry, default=vars),
        )
        self._database.execute("INSERT OR REPLACE INTO photos VALUES (?, ?, ?, ?)", row)
        self._database.execute("INSERT OR IGNORE INTO names VALUES (?)", (_folded(entry.name),))

    def forget(self, entry: Entry) -> None:
        """Its name stays taken."""
        self._database.execute("DELETE FROM photos WHERE source = ?", (os.fsencode(entry.source),))

    def is_taken(self, name: str) -> bool:
        return self._exists("names WHERE folded = ?", _folded(name))

    def note_written(self, path: str, digest: str) -> None:
        row = os.fsencode(path), digest
        self._database.execute("INSERT OR IGNORE INTO written VALUES (?, ?)", row)

    def wrote(self, path: str, digest: str) -> bool:
        return self._exists("written WHERE path = ? AND digest = ?", os.fsencode(path), digest)

    def has_written(self, path: str) -> bool:
        return self._exists("written WHERE path = ?", os.fsencode(path))

    def commit(self) -> None:
        self._database.commit()

    def _exists(self, where: str, *values: object) -> bool:
        return self._database.execute(f"SELECT 1 FROM {where}", values).fetchone() is not None

    def _select(self, clause: str, *values: object) -> Iterator[Entry]:
        for (text,) in self._database.execute(f"SELECT entry FROM photos {clause}", values):
            stored = json.loads(text)
            yield Entry(**stored | {"answer": stored["answer"] and Answer(**stored["answer"])})


@contextmanager
def open_journal(folder: Path, write: bool) -> Iterator[Journal]:
    """A writer holds the folder for itself, until it ends or is killed."""
    path = folder / JOURNAL_NAME
    try:
        with closing(sqlite3.connect(path, timeout=0.5)) as database:
            if write:
                database.execute("PRAGMA locking_mode = EXCLUSIVE")
            if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise OutputError(f"{folder} was written by a newer tongueseg: upgrade to use it")
            if write:
                # Held exclusively, a write-ahead log works on network drives too.
                database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
                database.executescript(SCHEMA)
            yield Journal(database)
            if write:
                database.commit()
                database.execute("PRAGMA journal_mode = DELETE")  # readable on read-only media
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
            raise OutputError(f"another run is using {folder}: wait for it to end") from error
        raise OutputError(f"cannot use {path}: {error}") from error


def _folded(name: str) -> bytes:
    """The same for names that Windows or macOS would take for one file."""
    return os.fsencode(unicodedata.normalize("NFC", name).upper().casefold())
