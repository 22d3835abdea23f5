"""A results folder. It replaces or removes a file only if tongueseg wrote those very bytes."""

import hashlib
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path, PurePosixPath

from tongueseg.batch.journal import Entry, Journal, digest_of
from tongueseg.batch.layout import FILE_KINDS, Kind
from tongueseg.errors import OutputError, PhotoError
from tongueseg.files import numbered, replacing, write_atomically
from tongueseg.photo.decoding import read_file
from tongueseg.photo.finding import Found

LONGEST_STEM_BYTES = 230  # leaves room for a number and two suffixes in a name of 255


class ResultsFolder:
    def __init__(self, path: Path, journal: Journal) -> None:
        self.path = path
        self.journal = journal
        self._has_history = next(journal.entries(), None) is not None
        self._untried: dict[str, Iterator[str]] = {}  # for each name in demand

    def holds_output(self, path: Path) -> bool:
        """Whether this absolute path is the place of some photo's output."""
        if not path.is_relative_to(self.path) or path == self.path:
            return False
        relative = path.relative_to(self.path)
        name = "/".join(relative.with_suffix("").parts[1:])
        return any(
            kind.path(name) == relative.as_posix() for kind in FILE_KINDS
        ) and self.journal.is_taken(name)

    def claim(self, photo: Found) -> Entry:
        """The photo's entry, under the name that it had before or else a free one."""
        entry = self.journal.entry_at(photo.path) or self._moved(photo)
        if entry is None:
            entry = Entry(str(photo.folder), photo.name, self._free_name(photo.name))
        entry = replace(entry, folder=str(photo.folder), file=photo.name, results=str(self.path))
        self.journal.store(entry)
        return entry

    def settle(self, before: Entry, after: Entry, files: dict[Kind, bytes | None]) -> Entry:
        """Make the files match a new answer, and record it. None is a file that must not be."""
        edited = self.edited_kinds(before)
        if edited and before.digest not in (None, after.digest):
            # Another photo now has this path, and the user's edits belong to the earlier one.
            after, edited = replace(after, name=self._free_name(after.file)), []
        after = replace(after, edited=[*edited])
        contents = {k.path(after.name): content for k, content in files.items() if k not in edited}
        # On record first: after a kill, these files are then known as ours, and as unfinished.
        for path, content in contents.items():
            if content is not None:
                self.journal.note_written(path, digest_of(content))
        self.journal.store(replace(after, answer=None))
        self.journal.commit()
        for path, content in contents.items():
            if content is not None:
                write_atomically(self.path / path, content)
            elif before.kinds:
                (self.path / path).unlink(missing_ok=True)
        self.journal.store(after)
        return after

    def edited_kinds(self, entry: Entry) -> list[Kind]:
        return [kind for kind in FILE_KINDS if self.is_users(kind.path(entry.name))]

    def is_users(self, relative: str) -> bool:
        """Whether a file is there that the user made or changed."""
        if not self.has(relative):
            return False
        with (self.path / relative).open("rb") as file:
            return not self.journal.wrote(relative, hashlib.file_digest(file, "sha256").hexdigest())

    def has(self, relative: str) -> bool:
        """A power cut can leave an empty file, which counts only where that means "no tongue"."""
        try:
            status = os.stat(f"{self.path}/{relative}")  # noqa: PTH116  a third of Path's cost
        except OSError:
            return False
        return stat.S_ISREG(status.st_mode) and (status.st_size > 0 or relative.endswith(".txt"))

    def publish(self, name: str, pieces: Iterable[bytes]) -> Path | None:
        """Write a file about all photos. Returns where the user's version went, if any."""
        path, digest, kept = self.path / name, hashlib.sha256(), None
        try:
            with replacing(path) as part:
                with part.open("wb") as file:
                    for piece in pieces:
                        file.write(piece)
                        digest.update(piece)
                self.journal.note_written(name, digest.hexdigest())
                self.journal.commit()
                if self.is_users(name):
                    spare = (path.with_stem(f"{path.stem}-edited-{number}") for number in count(1))
                    kept = path.rename(next(free for free in spare if not free.exists()))
        except OSError as error:
            locked = "it is locked, probably open in a spreadsheet. Close it"
            cause = locked if isinstance(error, PermissionError) else error.strerror
            raise OutputError(
                f"cannot write {path}: {cause}. No work is lost: run the same command again"
            ) from error
        return kept

    def _moved(self, photo: Found) -> Entry | None:
        """The entry that this very photo had before it was moved, or copied with its results."""
        if self._has_history:
            with suppress(PhotoError):
                twins = self.journal.entries_with(digest_of(read_file(photo.path)))
                for entry in sorted(twins, key=lambda twin: twin.file != photo.name):
                    gone = not os.path.lexists(entry.source) or entry.results != str(self.path)
                    if gone and entry.source.name == photo.path.name:
                        self.journal.forget(entry)
                        return entry
        return None

    def _free_name(self, file: str) -> str:
        path = PurePosixPath(file)
        stem = path.stem
        while len(os.fsencode(stem)) > LONGEST_STEM_BYTES:
            stem = stem[:-1]
        first = (path.parent / stem).as_posix()
        if self._is_free(first):
            return first
        return next(filter(self._is_free, self._untried.setdefault(first, numbered(first))))

    def _is_free(self, name: str) -> bool:
        return not self.journal.is_taken(name) and not any(
            os.path.lexists(f"{self.path}/{kind.path(name)}") for kind in FILE_KINDS
        )
