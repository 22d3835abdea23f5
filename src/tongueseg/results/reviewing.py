"""A results folder that is held open, so that a person can go through its photos.

A change is in the journal when its call returns. The files that derive from it follow on another
thread or, after a kill, when the folder is next opened.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from tongueseg._utils.files import digest_of
from tongueseg._utils.parallel import in_order
from tongueseg.errors import ConflictError, OutputError, PhotoError, SettingError, TonguesegError
from tongueseg.inference.segmenter import Segmenter
from tongueseg.io.photo import Photo
from tongueseg.io.photo.decoding import read_file
from tongueseg.measurement.settings import Settings
from tongueseg.results.collecting import store_photo
from tongueseg.results.entry import Correction, Entry
from tongueseg.results.folder import ResultsFolder
from tongueseg.results.journal import open_journal
from tongueseg.results.layout import JOURNAL_NAME, Kind, results_folder_of
from tongueseg.results.planning import Request
from tongueseg.results.updating import FolderRun

QUIET_SECONDS = 0.25  # after a change, before the files follow: another stroke may come first
RETRY_SECONDS = 3


class ReviewSession:
    """Photos are known by their number in the journal. Several threads may call it at once."""

    def __init__(self, folder: ResultsFolder) -> None:
        self.folder, self.journal = folder, folder.journal
        self.trouble = ""
        """Why the derived files are behind, if they are."""
        self._run = FolderRun(folder, Request(), in_order, lambda _entry, _error: None)
        self._lock = threading.Lock()  # over reading an entry and storing it again
        self._behind: set[str] = set()
        self._earlier: dict[tuple[int, str], Entry] = {}
        self._changed, self._closing = threading.Event(), threading.Event()
        self._has_caught_up = self._is_following = False
        self._follower = threading.Thread(target=self._follow, daemon=True)
        self._changed.set()
        self._follower.start()

    @property
    def is_behind(self) -> bool:
        """Whether some derived file has yet to follow."""
        return self._changed.is_set() or self._is_following

    def entry(self, number: int) -> Entry:
        """With any edit to its files taken in, unless that would mean waiting."""
        if not self._lock.acquire(blocking=False):
            return self.stored(number)
        try:
            return self._inspected(number)
        finally:
            self._lock.release()

    def stored(self, number: int) -> Entry:
        """As the journal has it. Raises `LookupError` if there is no such photo."""
        if not (entry := self.journal.entry_numbered(number)):
            raise LookupError(number)
        return entry

    def change(self, number: int, revision: str, change: Callable[[Entry], Entry]) -> Entry:
        """Raises `ConflictError` if the photo is no longer as it was at `revision`."""
        with self._lock:
            if (entry := self._inspected(number)).revision != revision:
                raise ConflictError("this photo was changed elsewhere meanwhile: look at it again")
            self._earlier[number, revision] = entry
            return self._save(change(entry))

    def restored(self, number: int, revision: str, entry: Entry) -> Entry:
        """A change back, or forward again, to a revision that this session has seen."""
        if not (then := self._earlier.get((number, revision))) or then.digest != entry.digest:
            raise ConflictError("that change is from before a restart, and cannot be undone")
        if then.outline != entry.outline:
            entry = entry.corrected(then.correction and Correction(then.correction.outline, []))
        return replace(entry.at_angle(then.angle), review=then.review, excluded=then.excluded)

    def content(self, entry: Entry) -> bytes:
        """The photo's file. Raises `PhotoError` if it is not the one that was outlined."""
        if digest_of(content := read_file(entry.source)) != entry.digest:
            self._behind.add(entry.name)
            self._changed.set()
            raise PhotoError("the file has changed, and is being read again")
        return content

    def add(self, name: str, content: bytes, captured: str | None) -> int:
        """Keep a photo in the folder, and treat it as the last one was. Returns its number.

        A file that the folder has already is not added twice, so an upload can be repeated.
        """
        photo, digest = Photo(content), digest_of(content)
        with self._lock:
            if (known := self.journal.number_of(digest)) and not self._inspected(known).missing:
                return known
            stored = store_photo(self.folder, name, content, photo.format or "")
            entry = Entry(str(stored.folder), stored.name, captured=captured)
            if last := self.journal.last_outlined():
                entry = replace(entry, kinds=last.kinds, settings=last.settings)
            else:
                kinds: list[str] = [Kind.MASK, Kind.MEASUREMENTS, Kind.ZONES, Kind.SIGNS]
                entry = replace(entry, kinds=kinds, settings=Settings().to_json())
            self._run.bring_up_to_date([entry])
            self._changed.set()
            if not (number := self.journal.number_at(stored.path)):
                raise OutputError(f"{stored.path} was stored, but could not be taken in")
            return number

    def segmenter(self) -> Segmenter:
        """The folder's model."""
        return self._run.model.segmenter()

    @cached_property
    def trusting_segmenter(self) -> Segmenter:
        """Likewise, for where the user says that a tongue is: its classifier rejects nothing."""
        return Segmenter(self._run.model.model, 1, accurate=True, min_probability=0)

    def close(self) -> None:
        """Wait for the derived files."""
        self._closing.set()
        self._changed.set()
        self._follower.join()

    def _inspected(self, number: int) -> Entry:
        stored = self.stored(number)
        return stored if (entry := self._run.inspected(stored)) == stored else self._save(entry)

    def _save(self, entry: Entry) -> Entry:
        self.journal.store(entry)
        self.journal.commit()
        self._behind.add(entry.name)
        self._changed.set()
        return entry

    def _follow(self) -> None:
        is_last = False
        while not is_last:
            self._changed.wait(RETRY_SECONDS if self.trouble else None)
            is_last, self._is_following = self._closing.wait(QUIET_SECONDS), True
            self._changed.clear()
            try:
                self._catch_up()
                self.trouble = ""
            except (TonguesegError, OSError) as error:
                self.trouble = str(error)
            self._is_following = False
            if self._closing.is_set():
                self._changed.set()

    def _catch_up(self) -> None:
        if not self._has_caught_up:
            self._run.catch_up(self._lock, self._closing.is_set)
            self._has_caught_up = True
        for name in [*self._behind]:
            with self._lock:
                if (entry := self.journal.entry_named(name)) and not entry.missing:
                    self._run.bring_up_to_date([entry])
                self._behind.discard(name)
        self._run.publish()


@contextmanager
def open_for_review(path: Path) -> Iterator[ReviewSession]:
    """`path` is a results folder, or a new or empty one to collect photos in."""
    folder = results_folder_of(path) or path.resolve()
    if not (folder / JOURNAL_NAME).exists() and folder.exists() and any(folder.iterdir()):
        raise SettingError(
            f"{path} is not a results folder: make one with `tongueseg measure {path} -o RESULTS`, "
            "or name a new folder to collect photos in"
        )
    folder.mkdir(parents=True, exist_ok=True)
    with open_journal(folder, write=True) as journal:
        session = ReviewSession(ResultsFolder(folder, journal, True))
        try:
            yield session
        finally:
            session.close()
        if session.trouble:
            raise OutputError(session.trouble)
