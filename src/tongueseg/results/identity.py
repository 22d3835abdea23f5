"""A photo is its picture: finding its entry again after it was renamed, moved or re-tagged."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tongueseg._utils.files import digest_of
from tongueseg.errors import MissingExtraError, PhotoError
from tongueseg.io.photo import Photo
from tongueseg.io.photo.decoding import read_file
from tongueseg.io.photo.finding import FoundFile, find_photos
from tongueseg.results.entry import Entry, FileState, Review
from tongueseg.results.folder import ResultsFolder
from tongueseg.results.layout import Kind


class Whereabouts:
    """Knows the entries whose picture may no longer be at their path, and hands them on."""

    def __init__(self, folder: ResultsFolder) -> None:
        self._folder, self._journal = folder, folder.journal
        self._unsure: dict[str, list[str]] = defaultdict(list)  # names, by either digest
        self._file_sizes: set[int | None] = set()
        self._gone: dict[str, bool] = {}
        self._folders_with_missing: set[str] = set()

    def look_for(self, entry: Entry) -> Entry:
        """The entry, marked as missing if its file is not there. Call it for each, first."""
        if entry.results != str(self._folder.path):
            entry = self._moved_along(entry)
        state = None if entry.displaced else FileState.of(entry.source)
        if (missing := state is None and self._has_no_file(entry)) != entry.missing:
            entry = replace(entry, missing=missing)
        is_sure = entry.state and entry.state.vouches_for(state)
        if entry.digest and not (is_sure and entry.results == str(self._folder.path)):
            for key in filter(None, (entry.digest, entry.picture)):
                self._unsure[key].append(entry.name)
            self._file_sizes.add(entry.state.size if entry.state else None)
            if missing:
                self._folders_with_missing.add(entry.folder)
        return entry

    def by_content(self, photo: FoundFile) -> Entry | None:
        """The entry that this very file had elsewhere, now moved to it."""
        state = FileState.of(photo.path) if self._file_sizes else None
        if state and self._file_sizes & {state.size, None}:
            with suppress(PhotoError):
                return self.by_digest(photo, digest_of(read_file(photo.path)))
        return None

    def by_digest(self, photo: FoundFile, *digests: str) -> Entry | None:
        """Likewise, by the digest of its file or of its picture."""
        for digest in digests:
            names = self._unsure.get(digest, [])
            names[:] = [name for name in names if self._is_gone(name)]
            if entries := [*filter(None, map(self._journal.entry_named, names))]:
                state = FileState.of(photo.path)
                return self._move(max(entries, key=lambda e: _likeness(e, photo, state)), photo)
        return None

    def search(self) -> Iterator[FoundFile]:
        """Finds the missing photos that are elsewhere in their input folders."""
        for folder in sorted(self._folders_with_missing):
            for photo in find_photos(Path(folder), lambda path: path == self._folder.path):
                if not self._journal.entry_at(photo.path) and self.by_content(photo):
                    yield photo

    def succeed(self, photo: FoundFile, earlier: Entry) -> Entry:
        """The entry for a new picture at a known path, with the outputs that the earlier had."""
        entry = Entry(str(photo.folder), photo.name, kinds=earlier.kinds, settings=earlier.settings)
        if not (occupant := self._journal.entry_at(photo.path)):
            return entry
        if occupant.review_state != Review.UNREVIEWED or occupant.edit_problem:
            self._journal.store(replace(occupant, missing=True, displaced=True))
            return entry
        self._gone[occupant.name] = False
        return replace(entry, name=occupant.name, outdated=occupant.outdating([*Kind]).outdated)

    def _move(self, entry: Entry, photo: FoundFile) -> Entry:
        if (occupant := self._journal.entry_at(photo.path)) and occupant.name != entry.name:
            self._journal.store(replace(occupant, missing=True, displaced=True))
        self._gone[entry.name] = False
        entry = replace(entry, folder=str(photo.folder), file=photo.name)
        entry = replace(entry, results=str(self._folder.path), missing=False, displaced=False)
        self._journal.store(entry)
        return entry

    def _is_gone(self, name: str) -> bool:
        """A copied results folder no longer belongs to the photos that the original has."""
        entry = self._journal.entry_named(name)
        if entry is None or name in self._gone:
            return self._gone.get(name, False)
        if entry.results != str(self._folder.path):
            return True
        self._gone[name] = entry.missing or _holds_another(entry.source, entry)
        return self._gone[name]

    def _moved_along(self, entry: Entry) -> Entry:
        """For a project that was moved or copied whole, with its photos beside its results."""
        with suppress(ValueError, PhotoError):
            way = os.path.relpath(entry.folder, entry.results)
            there = replace(entry, folder=os.path.normpath(self._folder.path / way))
            is_free = not self._journal.entry_at(there.source)
            if is_free and digest_of(read_file(there.source)) == entry.digest:
                return replace(there, results=str(self._folder.path))
        return entry

    @staticmethod
    def _has_no_file(entry: Entry) -> bool:
        return entry.displaced or not os.path.lexists(entry.source)


def _holds_another(path: Path, entry: Entry) -> bool:
    try:
        content = read_file(path)
        return digest_of(content) != entry.digest and Photo(content).picture_digest != entry.picture
    except PhotoError, MissingExtraError:
        return False


def _likeness(entry: Entry, photo: FoundFile, state: FileState | None) -> tuple[bool, ...]:
    """Among copies of one picture. Renaming keeps a file's time."""
    same_time = bool(state and entry.state and entry.state.modified_ns == state.modified_ns)
    return entry.file == photo.name, entry.source.name == photo.path.name, same_time
