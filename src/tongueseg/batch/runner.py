"""The run: workers read, segment and encode, and one thread keeps the folder."""

import errno
import os
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from tongueseg import __version__
from tongueseg.batch.folder import ResultsFolder
from tongueseg.batch.journal import Answer, Entry, digest_of, open_journal
from tongueseg.batch.layout import Kind, Status
from tongueseg.batch.outputs import encode
from tongueseg.batch.table import write_table
from tongueseg.errors import MissingExtraError, OutputError, PhotoError
from tongueseg.photo.decoding import read_file
from tongueseg.photo.finding import Found
from tongueseg.segmenter import Segmenter

WILL_RECUR = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


@dataclass
class Summary:
    statuses: Counter[str] = field(default_factory=Counter)
    unchanged: int = 0  # photos whose results from an earlier run still held
    several: int = 0  # photos with more than one tongue
    edited: int = 0  # files left as the user had changed them
    edited_table: Path | None = None


class _Job(NamedTuple):
    entry: Entry
    kinds: list[Kind]
    complete: bool  # nothing to do, unless the photo has changed
    problem: str


class _Outcome(NamedTuple):
    answer: Answer | None  # None: the earlier one holds
    digest: str | None = None
    contents: dict[Kind, bytes] | None = None


def segment_all(
    photos: Sequence[Found],
    output: Path,
    segmenter: Segmenter,
    kinds: Collection[Kind],
    workers: int,
    report: Callable[[Entry], None],
) -> Summary:
    """Bring the results folder up to date for these photos. `report` is called after each."""
    made_by = f"{__version__} {digest_of(segmenter.model.path.read_bytes())}"
    summary = Summary()
    output.mkdir(parents=True, exist_ok=True)
    with open_journal(output, write=True) as journal:
        folder = ResultsFolder(output, journal)
        photos = [photo for photo in photos if not folder.holds_output(photo.path)]
        jobs = (_plan(folder, photo, kinds, made_by) for photo in photos)
        try:
            for job, outcome in _in_order(jobs, segmenter, workers):
                entry = _record(folder, job, outcome, made_by)
                assert entry.answer
                summary.statuses[entry.answer.status] += 1
                summary.unchanged += outcome.answer is None
                summary.several += (entry.answer.tongues or 0) > 1
                summary.edited += len(entry.edited)
                report(entry)
            _forget_vanished_failures(folder)
        finally:
            journal.commit()
            summary.edited_table = write_table(folder)
    return summary


def _plan(folder: ResultsFolder, photo: Found, kinds: Collection[Kind], made_by: str) -> _Job:
    entry = folder.claim(photo)
    # Outputs from earlier runs are kept up to date too, so that none goes stale.
    wanted = [k for k in Kind if k in kinds or (k in entry.kinds and _exists(folder, entry, k))]
    complete = entry.answered and entry.made_by == made_by
    if entry.answer and entry.answer.status == Status.OK:
        complete &= all(kind in entry.kinds and _exists(folder, entry, kind) for kind in wanted)
    return _Job(entry, wanted, complete, photo.problem)


def _exists(folder: ResultsFolder, entry: Entry, kind: Kind) -> bool:
    path = folder.path / kind.path(entry.name)
    return path.is_file() and path.stat().st_size > 0  # a power cut can leave an empty file


def _in_order(
    jobs: Iterator[_Job], segmenter: Segmenter, workers: int
) -> Iterator[tuple[_Job, _Outcome]]:
    """Work only a few photos ahead, so that memory does not grow with their number."""
    pending: deque[tuple[_Job, Future[_Outcome]]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for job in jobs:
            pending.append((job, pool.submit(_work, job, segmenter)))
            if len(pending) > 2 * workers:
                job, future = pending.popleft()
                yield job, future.result()
        for job, future in pending:
            yield job, future.result()


def _work(job: _Job, segmenter: Segmenter) -> _Outcome:
    if job.problem:
        return _Outcome(Answer(Status.ERROR, job.problem))
    try:
        content = read_file(job.entry.source)
        digest = digest_of(content)
        if job.complete and digest == job.entry.digest:
            return _Outcome(None)
        result = segmenter.segment(content)
        contents = {kind: encode(result, kind) for kind in job.kinds if result.found}
    except (PhotoError, MissingExtraError) as error:
        return _Outcome(Answer(Status.ERROR, str(error)))
    except MemoryError:
        return _Outcome(Answer(Status.ERROR, "not enough memory for this photo"))
    answer = Answer(
        Status.OK if result.found else Status.NO_TONGUE,
        f"found {result.tongue_count} tongues; this is the largest" * (result.tongue_count > 1),
        round(result.confidence, 4),
        result.tongue_count,
        list(result.box) if result.box else None,
    )
    return _Outcome(answer, digest, contents)


def _record(folder: ResultsFolder, job: _Job, outcome: _Outcome, made_by: str) -> Entry:
    entry = replace(job.entry, answer=outcome.answer or job.entry.answer)
    try:
        if outcome.contents is not None:
            fresh = replace(entry, digest=outcome.digest, made_by=made_by, kinds=[*job.kinds])
            return folder.settle(job.entry, fresh, outcome.contents)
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
    failures = [entry for entry in folder.journal.entries() if entry.digest is None]
    for entry in failures:
        if not os.path.lexists(entry.source):
            folder.journal.forget(entry)
