"""The run: workers read, segment and encode, and one thread keeps the folder."""

import errno
import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from tongueseg.batch.folder import ResultsFolder
from tongueseg.batch.journal import Answer, Entry, open_journal
from tongueseg.batch.layout import FILE_KINDS, MEASURED_KINDS, Status
from tongueseg.batch.planning import Request, plan
from tongueseg.batch.summaries import summaries
from tongueseg.batch.work import Job, Outcome, work
from tongueseg.errors import OutputError
from tongueseg.photo.finding import Found

WILL_RECUR = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)

# Does a function for each job, on threads or on a cluster, and gives the outcomes in order.
Workers = Callable[[Callable[[Job], Outcome], Iterable[Job]], Iterator[tuple[Job, Outcome]]]


@dataclass
class Summary:
    statuses: Counter[str] = field(default_factory=Counter)
    unchanged: int = 0  # photos whose results from an earlier run still held
    several: int = 0  # photos with more than one tongue
    edited: int = 0  # files left as the user had changed them
    moved: dict[str, Path] = field(default_factory=dict)  # shared files that the user had changed


def run_all(
    photos: Iterable[Found],
    output: Path,
    request: Request,
    workers: Workers,
    report: Callable[[Entry, Answer], None],
) -> Summary:
    """Bring the results folder up to date for these photos. `report` is called after each."""
    summary, waiting = Summary(), deque[Entry]()
    output.mkdir(parents=True, exist_ok=True)
    with open_journal(output, write=True) as journal:
        folder = ResultsFolder(output, journal)

        def jobs() -> Iterator[Job]:
            for photo in photos:
                if not folder.holds_output(photo.path) and not journal.has_seen(photo.path):
                    waiting.append(folder.claim(photo))
                    yield plan(folder, waiting[-1], request, photo.problem)

        try:
            for job, outcome in workers(partial(work, request.setup), jobs()):
                entry = _record(folder, waiting.popleft(), job, outcome, request.setup.made_by)
                answer = entry.measured if request.settings else entry.answer
                assert answer
                summary.statuses[answer.status] += 1
                summary.unchanged += outcome.answer is None
                summary.several += (answer.tongues or 0) > 1
                summary.edited += len(entry.edited)
                report(entry, answer)
            _forget_vanished_failures(folder)
        finally:
            journal.commit()
            for name, pieces in summaries(journal, measuring=bool(request.settings)):
                if kept := folder.publish(name, pieces):
                    summary.moved[name] = kept
    return summary


def _record(
    folder: ResultsFolder, before: Entry, job: Job, outcome: Outcome, made_by: str
) -> Entry:
    entry = replace(before, answer=outcome.answer or before.answer)
    try:
        if outcome.digest:
            # A run that does not measure leaves the measurements alone, while they still hold.
            unchanged = (before.digest, before.made_by) == (outcome.digest, made_by)
            kept = MEASURED_KINDS & {*before.kinds} if unchanged and not job.measuring else set()
            records = {k: v for k, v in before.records.items() if k in kept} | outcome.records
            kinds = [*job.kinds, *sorted(kept)]
            entry = replace(entry, digest=outcome.digest, made_by=made_by, kinds=[*kinds])
            files = {kind: outcome.files.get(kind) for kind in FILE_KINDS if kind not in kept}
            return folder.settle(before, replace(entry, records=records), files)
        entry = replace(entry, edited=[*folder.edited_kinds(entry)])
    except OSError as error:
        cause = f"cannot write the results in {folder.path}: {error.strerror}"
        if error.errno in WILL_RECUR:
            raise OutputError(cause) from error
        latest = folder.journal.entry_at(entry.source) or entry
        entry = replace(latest, answer=Answer(Status.ERROR, cause))
    folder.journal.store(entry)
    return entry


def _forget_vanished_failures(folder: ResultsFolder) -> None:
    """A bad file that the user has since removed has no results to account for."""
    for entry in [entry for entry in folder.journal.unread() if not os.path.lexists(entry.source)]:
        folder.journal.forget(entry)
