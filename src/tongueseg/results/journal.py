"""A results folder's memory: each photo's entry, the settings, and which files tongueseg wrote."""

import json
import os
import sqlite3
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from tongueseg.errors import OutputError
from tongueseg.results.entry import Entry
from tongueseg.results.layout import JOURNAL_NAME
from tongueseg.results.rows import card_of

FORMAT_VERSION = 4  # 3 lacks the cards, and `migration` reads 1 and 2
SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (
    position INTEGER PRIMARY KEY, name BLOB UNIQUE NOT NULL, source BLOB UNIQUE, entry TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS cards (position INTEGER PRIMARY KEY, digest TEXT, card TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS cards_by_digest ON cards (digest);
CREATE TABLE IF NOT EXISTS names (folded BLOB PRIMARY KEY);
CREATE TABLE IF NOT EXISTS written (path BLOB, digest TEXT, PRIMARY KEY (path, digest));
CREATE TABLE IF NOT EXISTS settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TEMP TABLE seen (source BLOB PRIMARY KEY);
"""
PAGE = 256  # entries read at a time


class Journal:
    """Paths are stored as bytes, since a file's name need not be valid Unicode.

    Several threads may call it at once.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self._lock = database, threading.RLock()

    def entry_at(self, source: Path) -> Entry | None:
        """The entry of the photo with this absolute path."""
        return self._first("source = ?", os.fsencode(source))

    def entry_named(self, name: str) -> Entry | None:
        """The entry whose outputs have this name."""
        return self._first("name = ?", os.fsencode(name))

    def entries(self, displaced: bool = False) -> Iterator[Entry]:
        """In the order in which the photos first came. They may be stored meanwhile."""
        query = "SELECT position, entry FROM entries WHERE position > ? AND (? OR source NOTNULL)"
        position = 0
        while page := self._all(f"{query} ORDER BY position LIMIT {PAGE}", position, displaced):
            position = page[-1][0]
            yield from (Entry.from_json(text) for _, text in page)

    def entry_numbered(self, number: int) -> Entry | None:
        """By its place in `entries`, which it keeps."""
        return self._first("position = ? AND source NOTNULL", number) if number < 2**63 else None

    def number_at(self, source: Path) -> int | None:
        """Of the photo with this absolute path."""
        rows = self._all("SELECT position FROM entries WHERE source = ?", os.fsencode(source))
        return rows[0][0] if rows else None

    def number_of(self, digest: str) -> int | None:
        """Of a photo whose file has this digest."""
        rows = self._all("SELECT position FROM cards WHERE digest = ?", digest)
        return rows[0][0] if rows else None

    def last_outlined(self) -> Entry | None:
        """The newest photo that has had its turn."""
        status = "json_extract(card, '$.status') IN ('ok', 'no_tongue')"
        rows = self._all(f"SELECT position FROM cards WHERE {status} ORDER BY 1 DESC LIMIT 1")
        return self.entry_numbered(rows[0][0]) if rows else None

    def cards(self) -> str:
        """JSON: each photo's `card_of`, by its number. No entry is read for it."""
        return str(self._all("SELECT json_group_object(position, json(card)) FROM cards")[0][0])

    def store(self, entry: Entry) -> None:
        """Add the entry, or replace the one of its name. The name stays taken for good."""
        name, source = os.fsencode(entry.name), os.fsencode(entry.source)
        with self._lock:
            self._all(
                "INSERT INTO entries (name, source, entry) VALUES (?1, ?2, ?3) "
                "ON CONFLICT (name) DO UPDATE SET source = ?2, entry = ?3",
                *(name, None if entry.displaced else source, entry.to_json()),
            )
            self._all("INSERT OR IGNORE INTO names VALUES (?)", _folded(entry.name))
            self._index(entry, keep=not entry.displaced)

    def forget(self, entry: Entry) -> None:
        """Remove the entry."""
        with self._lock:
            self._index(entry, keep=False)
            self._all("DELETE FROM entries WHERE name = ?", os.fsencode(entry.name))

    def index_entries(self) -> None:
        """Make the cards of a journal that has none."""
        if not self._all("SELECT 1 FROM cards LIMIT 1"):
            for entry in self.entries():
                self._index(entry, keep=True)

    def _index(self, entry: Entry, keep: bool) -> None:
        position, name = "(SELECT position FROM entries WHERE name = ?)", os.fsencode(entry.name)
        if keep:
            card = json.dumps(card_of(entry))
            self._all(f"REPLACE INTO cards VALUES ({position}, ?, ?)", name, entry.digest, card)
        else:
            self._all(f"DELETE FROM cards WHERE position = {position}", name)

    def is_taken(self, name: str) -> bool:
        """Whether any photo ever had this name, letter case aside."""
        return bool(self._all("SELECT 1 FROM names WHERE folded = ?", _folded(name)))

    def first_sight(self, source: Path) -> bool:
        """True only the first time that it is asked about a path, since the journal was opened."""
        with self._lock:
            added = self._database.execute("INSERT OR IGNORE INTO seen VALUES (?)", [bytes(source)])
            return added.rowcount > 0

    def note_written(self, path: str, digest: str) -> None:
        """Remember that tongueseg wrote these bytes at this path within the folder."""
        self._all("INSERT OR IGNORE INTO written VALUES (?, ?)", os.fsencode(path), digest)

    def wrote(self, path: str, digest: str | None = None) -> bool:
        """Whether tongueseg ever wrote these bytes there or, without a digest, anything."""
        query = "SELECT 1 FROM written WHERE path = ? AND digest = coalesce(?, digest) LIMIT 1"
        return bool(self._all(query, os.fsencode(path), digest))

    def setting(self, key: str) -> Any:
        """What `remember` stored, or None."""
        rows = self._all("SELECT value FROM settings WHERE key = ?", key)
        return json.loads(rows[0][0]) if rows else None

    def remember(self, key: str, value: object) -> None:
        """Store anything that JSON can hold."""
        self._all("INSERT OR REPLACE INTO settings VALUES (?, ?)", key, json.dumps(value))

    def earlier_entries(self) -> Iterator[dict[str, Any]]:
        """Those of format versions 1 and 2, which are removed once all have been given."""
        if self._all("SELECT 1 FROM sqlite_master WHERE name = 'photos'"):
            for (text,) in self._database.execute("SELECT entry FROM photos ORDER BY position"):
                yield json.loads(text)
            self._database.execute("DROP TABLE photos")

    def commit(self) -> None:
        """Make all that was stored survive a kill."""
        with self._lock:
            self._database.commit()

    def _all(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self._database.execute(query, values).fetchall()

    def _first(self, where: str, value: object) -> Entry | None:
        rows = self._all(f"SELECT entry FROM entries WHERE {where}", value)
        return Entry.from_json(rows[0][0]) if rows else None


@contextmanager
def open_journal(folder: Path, write: bool) -> Iterator[Journal]:
    """A writer holds the folder until it ends or is killed. Others change a copy in memory."""
    path = folder / JOURNAL_NAME
    try:
        opened = sqlite3.connect(
            path if write else ":memory:", timeout=0.5, check_same_thread=False
        )
        with closing(opened) as database:
            if write:
                database.execute("PRAGMA locking_mode = EXCLUSIVE")
            else:
                with closing(sqlite3.connect(path, timeout=0.5)) as stored:
                    stored.execute("PRAGMA user_version")  # fails if it is held; a backup waits
                    stored.backup(database)
            if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise OutputError(f"{folder} was written by a newer tongueseg: upgrade to use it")
            # Held exclusively, a write-ahead log works on network drives too.
            database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
            database.executescript(f"{SCHEMA} PRAGMA user_version = {FORMAT_VERSION};")
            yield Journal(database)
            database.commit()
            database.execute("PRAGMA main.journal_mode = DELETE")  # readable on read-only media
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
            raise OutputError(
                f"another run is using {folder}: wait for it to end or, if that is "
                "`tongueseg review`, stop it with Ctrl-C. Nothing has been changed"
            ) from error
        raise OutputError(f"cannot use {path}: {error}") from error


def _folded(name: str) -> bytes:
    """The same for names that Windows or macOS would take for one file."""
    return os.fsencode(unicodedata.normalize("NFC", name).upper().casefold())
