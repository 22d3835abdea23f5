"""A results folder's files. One is replaced or removed only if tongueseg wrote those very bytes."""

import hashlib
import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path, PurePosixPath

from tongueseg._utils.files import digest_of, numbered, part_of, write_atomically
from tongueseg.errors import OutputError
from tongueseg.results.entry import Entry
from tongueseg.results.journal import Journal
from tongueseg.results.layout import EARLIER_EDITS, EDITABLE_KINDS, FILE_KINDS, Kind

LONGEST_STEM_BYTES = 230  # leaves room for a number and two suffixes in a name of 255


def shortened(stem: str) -> str:
    """No longer than a file's name can be."""
    stem = stem[:LONGEST_STEM_BYTES]
    while len(os.fsencode(stem)) > LONGEST_STEM_BYTES:
        stem = stem[:-1]
    return stem


class ResultsFolder:
    """Paths called `relative` start at the folder. Unless it is `writable`, no file is touched."""

    def __init__(self, path: Path, journal: Journal, writable: bool) -> None:
        self.path, self.journal, self.writable = path, journal, writable
        self.set_aside: dict[str, str] = {}
        """Where each of the user's files went that had to make way."""
        self._untried: dict[str, Iterator[str]] = {}  # for each name in demand

    def holds_output(self, path: Path) -> bool:
        """Whether this absolute path is the place of some photo's output."""
        if not path.is_relative_to(self.path) or path == self.path:
            return False
        relative = path.relative_to(self.path)
        name = "/".join(relative.with_suffix("").parts[1:])
        return relative.parts[0] == EARLIER_EDITS or (
            any(kind.path(name) == relative.as_posix() for kind in FILE_KINDS)
            and self.journal.is_taken(name)
        )

    def has(self, relative: str) -> bool:
        """A power cut can leave an empty file, which counts only where that means "no tongue"."""
        try:
            status = os.stat(f"{self.path}/{relative}")  # noqa: PTH116  a third of Path's cost
        except OSError:
            return False
        return stat.S_ISREG(status.st_mode) and (status.st_size > 0 or relative.endswith(".txt"))

    def digest(self, relative: str) -> str | None:
        """The file's SHA-256, or None if it is not there."""
        if not self.has(relative):
            return None
        with (self.path / relative).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def free_name(self, file: str) -> str:
        """A name for the outputs of a new photo with this path."""
        path = PurePosixPath(file)
        first = (path.parent / shortened(path.stem)).as_posix()
        if self._is_free(first):
            return first
        return next(filter(self._is_free, self._untried.setdefault(first, numbered(first))))

    def settle(self, entry: Entry, contents: Mapping[Kind, bytes | None]) -> Entry:
        """Write a photo's outputs and store its entry. None is a file that must not be."""
        found = {kind: self.digest(kind.path(entry.name)) for kind in contents}
        digests: dict[str, str] = {
            kind: "" if content is None else digest_of(content)
            for kind, content in contents.items()
            # One that the user saved during this run stays, for the next to take in.
            if kind not in EDITABLE_KINDS or found[kind] in (None, *entry.outdated.get(kind, ()))
        }
        if digests and self.writable:
            # On record first: after a kill, these files are then known as ours, and as unfinished.
            for kind, digest in digests.items():
                self.journal.note_written(Kind(kind).path(entry.name), digest)
            begun = {kind: [*entry.outdated.get(kind, ()), new] for kind, new in digests.items()}
            self.journal.store(replace(entry, outdated=entry.outdated | begun))
            self.journal.commit()
            for kind in map(Kind, digests):
                self._put(kind.path(entry.name), found[kind], contents[kind])
        outdated = {kind: old for kind, old in entry.outdated.items() if kind not in digests}
        self.journal.store(entry := replace(entry, files=entry.files | digests, outdated=outdated))
        return entry

    def publish(self, name: str, pieces: Iterable[bytes]) -> None:
        """Write a file about all photos, unless it is as it should be."""
        path, digest = self.path / name, hashlib.sha256()
        try:
            with part_of(path) as part:
                with part.open("wb") as file:
                    for piece in pieces:
                        file.write(piece)
                        digest.update(piece)
                self.journal.note_written(name, digest.hexdigest())
                self.journal.commit()
                if (found := self.digest(name)) != digest.hexdigest():
                    if found and not self.journal.wrote(name, found):
                        self._copy_aside(name, path.with_stem(f"{path.stem}-edited"))
                    part.replace(path)
        except OSError as error:
            locked = "it is locked, probably open in a spreadsheet. Close it"
            cause = locked if isinstance(error, PermissionError) else error.strerror
            raise OutputError(
                f"cannot write {path}: {cause}. No work is lost: run the same command again"
            ) from error

    def _put(self, relative: str, found: str | None, content: bytes | None) -> None:
        if found and not self.journal.wrote(relative, found):
            self._copy_aside(relative, self.path / EARLIER_EDITS / relative)
        if content is None:
            (self.path / relative).unlink(missing_ok=True)
        else:
            write_atomically(self.path / relative, content)

    def _copy_aside(self, relative: str, like: Path) -> None:
        spare = (like.with_stem(f"{like.stem}-{number}") for number in count(1))
        kept = next(free for free in spare if not free.exists())
        write_atomically(kept, (self.path / relative).read_bytes())
        self.set_aside[relative] = kept.relative_to(self.path).as_posix()

    def _is_free(self, name: str) -> bool:
        return not self.journal.is_taken(name) and not any(
            os.path.lexists(f"{self.path}/{kind.path(name)}") for kind in FILE_KINDS
        )
