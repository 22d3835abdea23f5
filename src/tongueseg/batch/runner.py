"""The run: workers read, segment and encode, and one thread keeps the folder."""

import errno
import os
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from tongueseg import __version__
from tongueseg.batch.folder import ResultsFolder
from tongueseg.batch.journal import Answer, Entry, digest_of, open_journal
from tongueseg.batch.layout import FILE_KINDS, Kind, Status
from tongueseg.batch.outputs import encode, record
from tongueseg.batch.summaries import summaries
from tongueseg.errors import MissingExtraError, OutputError, PhotoError
from tongueseg.parallel import in_order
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
    moved: dict[str, Path] = field(default_factory=dict)  # shared files that the user had changed


class _Job(NamedTuple):
    entry: Entry
    kinds: list[Kind]
    complete: bool  # nothing to do, unless the photo has changed
    problem: str
    link: str  # for LabelMe


class _Outcome(NamedTuple):
    answer: Answer | None  # None: the earlier one holds
    digest: str | None = None
    contents: dict[Kind, bytes] | None = None
    records: dict[str, Any] | None = None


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
            for job, outcome in in_order(partial(_work, segmenter), jobs, workers):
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
            for name, pieces in summaries(journal):
                if kept := folder.publish(name, pieces):
                    summary.moved[name] = kept
    return summary


def _plan(folder: ResultsFolder, photo: Found, kinds: Collection[Kind], made_by: str) -> _Job:
    entry = folder.claim(photo)
    # Outputs from earlier runs are kept up to date too, so that none goes stale.
    wanted = [k for k in Kind if k in kinds or (k in entry.kinds and _exists(folder, entry, k))]
    complete = entry.answered and entry.made_by == made_by
    found = entry.answer and entry.answer.status == Status.OK
    due = [kind for kind in wanted if found or not kind.needs_tongue]
    complete &= all(kind in entry.kinds and _exists(folder, entry, kind) for kind in due)
    link = _link(folder, entry) if Kind.LABELME in wanted else ""
    complete &= link == entry.records.get(Kind.LABELME, "")
    return _Job(entry, wanted, complete, photo.problem, link)


def _exists(folder: ResultsFolder, entry: Entry, kind: Kind) -> bool:
    return folder.has(kind.path(entry.name)) if kind in FILE_KINDS else kind in entry.records


def _link(folder: ResultsFolder, entry: Entry) -> str:
    start = (folder.path / Kind.LABELME.path(entry.name)).parent
    same_drive = start.drive == entry.source.drive
    return Path(os.path.relpath(entry.source, start) if same_drive else entry.source).as_posix()


def _work(segmenter: Segmenter, job: _Job) -> _Outcome:
    if job.problem:
        return _Outcome(Answer(Status.ERROR, job.problem))
    try:
        content = read_file(job.entry.source)
        digest = digest_of(content)
        if job.complete and digest == job.entry.digest:
            return _Outcome(None)
        result = segmenter.segment(content)
        due = [kind for kind in job.kinds if result.found or not kind.needs_tongue]
        contents = {kind: encode(result, kind, job.link) for kind in due if kind in FILE_KINDS}
        records: dict[str, Any] = {Kind.LABELME: job.link} if job.link else {}
        records |= {kind: record(result, kind) for kind in due if kind not in FILE_KINDS}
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
    return _Outcome(answer, digest, contents, records)


def _record(folder: ResultsFolder, job: _Job, outcome: _Outcome, made_by: str) -> Entry:
    entry = replace(job.entry, answer=outcome.answer or job.entry.answer)
    try:
        if outcome.contents is not None:
            fresh = replace(entry, digest=outcome.digest, made_by=made_by, kinds=[*job.kinds])
            fresh = replace(fresh, records=outcome.records or {})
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
