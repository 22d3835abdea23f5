"""What a photo still needs, given what the results folder holds."""

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tongueseg.batch.folder import ResultsFolder
from tongueseg.batch.journal import Entry, digest_of
from tongueseg.batch.layout import FILE_KINDS, MEASURED_KINDS, Kind, Status
from tongueseg.batch.work import Job, Measuring, Setup
from tongueseg.measurement.settings import Settings

if TYPE_CHECKING:
    from tongueseg.labels.annotation import Annotation


@dataclass(frozen=True)
class Request:
    setup: Setup
    kinds: Collection[Kind]
    settings: Settings | None = None  # given, the photos are measured too
    # The user's mask for a photo and a stamp of its file, or why there is none.
    label_for: "Callable[[Path], tuple[Annotation, str] | str] | None" = None


def plan(folder: ResultsFolder, entry: Entry, request: Request, problem: str) -> Job:
    def exists(kind: Kind) -> bool:
        there = folder.has(kind.path(entry.name)) if kind in FILE_KINDS else kind in entry.records
        return kind in entry.kinds and there

    # Outputs from earlier runs are kept up to date too, so that none goes stale.
    earlier = [Kind(k) for k in entry.kinds if k not in MEASURED_KINDS and exists(Kind(k))]
    kinds = [kind for kind in Kind if kind in request.kinds or kind in earlier]
    found = entry.answer and entry.answer.status == Status.OK
    complete = entry.answered and entry.made_by == request.setup.made_by
    complete &= all(exists(kind) for kind in kinds if found or not kind.needs_tongue)
    link = _link(folder, entry) if Kind.LABELME in kinds else ""
    complete &= link == entry.records.get(Kind.LABELME, "")
    job = Job(entry.source, kinds, None, problem, link)
    if request.settings:
        job = _with_measuring(job, folder, entry, request, request.settings)
        measured = entry.records.get(Kind.MEASUREMENTS, {})
        complete &= job.measuring is not None and measured.get("stamp") == job.measuring.stamp
        if measured.get("status") != Status.NO_TONGUE:
            complete &= exists(Kind.ZONES) and exists(Kind.THUMBNAIL)
    return job._replace(done_for=entry.digest if complete else None)


def _with_measuring(
    job: Job, folder: ResultsFolder, entry: Entry, request: Request, settings: Settings
) -> Job:
    label, stamp = None, ""
    if request.label_for and not job.problem:
        if isinstance(given := request.label_for(entry.source), str):
            return job._replace(problem=given)
        label, stamp = given
    elif folder.is_users(name := Kind.MASK.path(entry.name)):
        from tongueseg.labels.masks import MaskImage

        label, stamp = MaskImage(folder.path / name), digest_of((folder.path / name).read_bytes())
        job = job._replace(label_for=entry.digest)
    measuring = Measuring(settings, label, digest_of(f"{settings!r} {stamp}".encode())[:16])
    return job._replace(kinds=[*job.kinds, *sorted(MEASURED_KINDS)], measuring=measuring)


def _link(folder: ResultsFolder, entry: Entry) -> str:
    start = (folder.path / Kind.LABELME.path(entry.name)).parent
    same_drive = start.drive == entry.source.drive
    return Path(os.path.relpath(entry.source, start) if same_drive else entry.source).as_posix()
