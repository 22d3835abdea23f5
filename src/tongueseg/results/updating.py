"""Bringing a results folder up to date: workers read, segment and encode; one thread keeps it."""

import errno
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from tongueseg._utils.parallel import in_order
from tongueseg.errors import OutputError
from tongueseg.io.photo.finding import FoundFile
from tongueseg.results.edits import Edits
from tongueseg.results.entry import Entry, FileState
from tongueseg.results.folder import ResultsFolder
from tongueseg.results.identity import Whereabouts
from tongueseg.results.journal import Journal, open_journal
from tongueseg.results.layout import Kind, Status
from tongueseg.results.migration import migrate
from tongueseg.results.model_choice import ModelChoice
from tongueseg.results.planning import Request, plan
from tongueseg.results.rows import has_earlier_figures, measured_outcome, outcome
from tongueseg.results.summaries import summaries
from tongueseg.results.work import Job, Update, work

WILL_RECUR = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)

# Does a function for each job, on threads or on a cluster, and gives the updates in order.
Workers = Callable[[Callable[[Job], Update], Iterable[Job]], Iterator[tuple[Job, Update]]]
Report = Callable[[Entry, str], None]  # after each photo, with the cause if it failed


@dataclass
class Summary:
    """What a run did. The first three count the photos that it named, the rest all of them."""

    statuses: Counter[str] = field(default_factory=Counter)
    unchanged: int = 0  # whose results from an earlier run still held
    several: int = 0  # with more than one tongue
    others_failed: int = 0
    newly_corrected: int = 0
    withdrawn: int = 0  # corrections whose file the user deleted
    edited_files: int = 0
    missing: int = 0
    by_other_model: int = 0  # outlines from a model other than the one that new photos get
    by_other_method: int = 0  # photos whose figures an earlier release measured differently
    strays: list[str] = field(default_factory=list)  # edited labels that are for no known photo
    held_back: list[str] = field(default_factory=list)  # shared files, left for their edits' sake
    set_aside: dict[str, str] = field(default_factory=dict)  # where the user's files went


def update_folder(
    path: Path, photos: Iterable[FoundFile], request: Request, workers: Workers, report: Report
) -> Summary:
    """Take in the user's edits, do as asked for `photos`, and make every derived file follow."""
    path.mkdir(parents=True, exist_ok=True)
    with open_journal(path, write=True) as journal:
        return FolderRun(ResultsFolder(path, journal, True), request, workers, report).run(photos)


@contextmanager
def open_results(path: Path) -> Iterator[Journal]:
    """For reading outlines, once they are up to date. On read-only media, that is in memory."""
    writable = os.access(path, os.W_OK)
    with open_journal(path, writable) as journal:
        folder = ResultsFolder(path, journal, writable)
        FolderRun(folder, Request(), in_order, lambda _entry, _error: None).run(None)
        yield journal


class FolderRun:
    """One command's work on a folder."""

    def __init__(
        self, folder: ResultsFolder, request: Request, workers: Workers, report: Report
    ) -> None:
        migrate(folder)
        self._folder, self._journal = folder, folder.journal
        self._request, self._workers, self._report = request, workers, report
        self.model = ModelChoice.of(request.options, request.device, folder.journal)
        self._edits, self._whereabouts = Edits(folder), Whereabouts(folder)
        self._summary = Summary()
        # Pictures at another's path wait until all others have been seen, in case they swapped.
        self._waiting: list[tuple[Entry, Entry, bool]] = []

    def run(self, photos: Iterable[FoundFile] | None) -> Summary:
        """Without `photos`, missing ones are looked for in their input folders."""
        self._take_stock()
        try:
            if photos is None:
                list(self._whereabouts.search())
            self._do(self._named(photos or ()), named=True)
            self._do(self._others(), named=False)
            self._do_waiting()
            if self._request.before_tables:
                self._request.before_tables(self._journal)
        finally:
            self._journal.commit()
            if self._folder.writable:
                self.publish()
        return self._summarised()

    def catch_up(self, lock: AbstractContextManager[object], stop: Callable[[], bool]) -> None:
        """What `run` does without photos, in steps between which others may change entries."""
        for name in [entry.name for entry in self._journal.entries(displaced=True)]:
            with lock:
                if stored := self._journal.entry_named(name):
                    self._take_stock_of(stored)
        with lock:
            self._edits.finish()
            list(self._whereabouts.search())
        for name in [entry.name for entry in self._journal.entries() if _may_be_behind(entry)]:
            with lock:
                if not stop() and (entry := self._journal.entry_named(name)):
                    self.bring_up_to_date([entry])

    def inspected(self, entry: Entry) -> Entry:
        """With the edits to its files taken in, and marked as missing if its photo is."""
        return self._whereabouts.look_for(self._edits.take_in(entry))

    def bring_up_to_date(self, entries: Iterable[Entry]) -> None:
        """Make these photos' own files."""
        self._do(entries, named=False)
        self._do_waiting()
        self._journal.commit()

    def publish(self) -> None:
        """Write the files that are about all photos."""
        measuring = self._request.settings is not None
        for name, pieces in summaries(self._journal, measuring, self._edits.keeps):
            self._folder.publish(name, pieces)

    def _take_stock(self) -> None:
        for stored in self._journal.entries(displaced=True):
            self._take_stock_of(stored)
        self._edits.finish()
        self._journal.commit()

    def _take_stock_of(self, stored: Entry) -> None:
        entry = self.inspected(stored)
        if entry.missing and entry.digest is None:  # a bad file, which the user has removed
            self._journal.forget(entry)
        elif entry != stored:
            self._journal.store(entry)

    def _named(self, photos: Iterable[FoundFile]) -> Iterator[Entry]:
        for photo in photos:
            if self._folder.holds_output(photo.path) or not self._journal.first_sight(photo.path):
                continue
            entry = self._journal.entry_at(photo.path) or self._whereabouts.by_content(photo)
            here = Entry(str(photo.folder), photo.name, results=str(self._folder.path))
            if entry and (entry.folder, entry.results) != (here.folder, here.results):
                entry = replace(entry, folder=here.folder, file=here.file, results=here.results)
                self._journal.store(entry)
            if photo.problem:
                self._finish(Update.failed(entry or here, photo.problem), named=True)
            else:
                yield entry or here

    def _others(self) -> Iterator[Entry]:
        for entry in self._journal.entries():
            if entry.digest and not entry.missing and self._journal.first_sight(entry.source):
                yield entry

    def _do(self, entries: Iterable[Entry], named: bool) -> None:
        request = self._request if named else None
        jobs = (plan(self._folder, entry, request, self.model) for entry in entries)
        for job, update in self._workers(partial(work, self.model), jobs):
            is_new = job.entry.digest is None and update.entry.digest is not None
            if update.is_stranger or (is_new and self._found_again(update.entry)):
                self._waiting.append((job.entry, update.entry, named))
            else:
                self._finish(update, named)

    def _found_again(self, seen: Entry) -> Entry | None:
        photo = FoundFile(Path(seen.folder), seen.file)
        return self._whereabouts.by_digest(photo, str(seen.digest), seen.picture)

    def _do_waiting(self) -> None:
        while waiting := self._waiting:
            self._waiting = []
            known = [
                self._found_again(seen) if earlier.digest else self._journal.entry_at(seen.source)
                for earlier, seen, _ in waiting
            ]
            entries: dict[bool, list[Entry]] = {True: [], False: []}
            for entry, (earlier, seen, named) in zip(known, waiting, strict=True):
                photo = FoundFile(Path(seen.folder), seen.file)
                entries[named].append(entry or self._whereabouts.succeed(photo, earlier))
            for named, some in entries.items():
                self._do(some, named)

    def _finish(self, update: Update, named: bool) -> None:
        entry, summary = self._settled(update), self._summary
        measuring = Kind.MEASUREMENTS in entry.kinds and (self._request.settings or not named)
        status, message = (measured_outcome(entry) if measuring else None) or outcome(entry)
        is_news = named or update.worked or bool(entry.edit_problem)
        if named:
            summary.statuses[status] += 1
            summary.unchanged += not update.worked and status != Status.ERROR
            model = None if entry.correction else entry.prediction
            summary.several += bool(model and (model.tongue_count or 0) > 1)
        elif status == Status.ERROR and is_news:
            summary.others_failed += 1
        if named or (status == Status.ERROR and is_news):
            self._report(entry, message if status == Status.ERROR else "")

    def _settled(self, update: Update) -> Entry:
        entry = update.entry
        if not entry.name or not entry.results:
            name = entry.name or self._folder.free_name(entry.file)
            entry = replace(entry, name=name, results=str(self._folder.path))
        try:
            return self._folder.settle(entry, update.files)
        except OSError as error:
            cause = f"cannot write the results in {self._folder.path}: {error.strerror}"
            if error.errno in WILL_RECUR:
                raise OutputError(cause) from error
            entry = Update.failed(self._journal.entry_named(entry.name) or entry, cause).entry
            self._journal.store(entry)
            return entry

    def _summarised(self) -> Summary:
        summary, edits = self._summary, self._edits
        for entry in self._journal.entries():
            summary.by_other_method += entry.is_outlined and has_earlier_figures(entry)
            summary.missing += entry.missing
            summary.edited_files += len(entry.edited_kinds)
            if entry.prediction and not (entry.correction or entry.missing):
                summary.by_other_model += entry.prediction.maker.model != self.model.maker.model
        summary.newly_corrected, summary.withdrawn = edits.taken, edits.withdrawn
        summary.strays, summary.set_aside = edits.strays, self._folder.set_aside
        summary.held_back = sorted(kind.path("") for kind in edits.held_back)
        return summary


def _may_be_behind(entry: Entry) -> bool:
    is_unchanged = entry.state and entry.state.vouches_for(FileState.of(entry.source))
    return bool(entry.digest and not entry.missing and (entry.due or not is_unchanged))
