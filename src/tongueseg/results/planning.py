"""What a photo still needs, given what the results folder holds and what the user asks."""

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path

from tongueseg.measurement.settings import Settings
from tongueseg.results.entry import Entry, FileState, Review
from tongueseg.results.folder import ResultsFolder
from tongueseg.results.journal import Journal
from tongueseg.results.layout import MEASURED_KINDS, Kind
from tongueseg.results.migration import was_measured_with
from tongueseg.results.model_choice import ModelChoice, ModelOptions
from tongueseg.results.rows import has_earlier_figures
from tongueseg.results.work import GivenLabel, Job


@dataclass(frozen=True)
class Request:
    """What a command asks for the photos that it names."""

    kinds: Collection[Kind] = ()
    settings: Settings | None = None  # given, the photos are measured too
    options: ModelOptions = ModelOptions()  # noqa: RUF009  it cannot be changed
    device: str = "cpu"
    redo: bool = False
    remeasure: bool = False  # even where the figures are up to date
    label_for: Callable[[Path], GivenLabel | None] | None = None  # by the photo's path
    before_tables: Callable[[Journal], None] | None = None  # once every photo has had its turn


def plan(folder: ResultsFolder, entry: Entry, request: Request | None, model: ModelChoice) -> Job:
    """Without a request, the photo's outputs are only brought up to date."""
    entry = _without_deleted(folder, entry, _asked(request) if request else ())
    predict, given = entry.outline is None, None
    if request:
        entry = _as_asked(entry, request)
        if entry.review == Review.UNREVIEWED and entry.prediction:
            predict = request.redo or model.overrules(entry.prediction.maker)
        given = request.label_for(entry.source) if request.label_for else None
        if given and entry.given and given.stamp == entry.given[0]:
            given = None
    link = _link(folder, entry) if Kind.LABELME in entry.kinds else ""
    if link != entry.records.get(Kind.LABELME, link) and Kind.LABELME not in entry.edited_kinds:
        entry = entry.outdating([Kind.LABELME])
    return Job(entry, FileState.of(entry.source), predict, link, given)


def _asked(request: Request) -> list[Kind]:
    return [*request.kinds, *([Kind.MEASUREMENTS] if request.settings else ())]


def _without_deleted(folder: ResultsFolder, entry: Entry, asked: Collection[Kind]) -> Entry:
    """A file that the user deleted is made again only when it is asked for again."""
    deleted = [
        kind
        for kind, digest in entry.files.items()
        if digest and not folder.has(Kind(kind).path(entry.name))
    ]
    if not deleted:
        return entry
    kinds = [kind for kind in entry.kinds if kind in asked or kind not in deleted]
    if correction := entry.correction:
        paths = {Kind(kind).path(entry.name) for kind in deleted}
        correction = correction._replace(sources=[s for s in correction.sources if s not in paths])
    return replace(entry, kinds=kinds, correction=correction).outdating(deleted)


def _as_asked(entry: Entry, request: Request) -> Entry:
    asked = _asked(request)
    if request.settings:
        settings = request.settings.to_json()
        is_same = entry.settings == settings or was_measured_with(entry, request.settings)
        entry = replace(entry, settings=settings)
        if request.redo or request.remeasure or not is_same:
            entry = entry.outdating(MEASURED_KINDS)
    if has_earlier_figures(entry):  # a picture made now would not show what they say
        asked = [kind for kind in asked if kind not in MEASURED_KINDS]
    return replace(entry, kinds=[kind for kind in Kind if kind in asked or kind in entry.kinds])


def _link(folder: ResultsFolder, entry: Entry) -> str:
    """The photo's path from its LabelMe file. A new photo's name will be as deep as its path."""
    start = (folder.path / Kind.LABELME.path(entry.name or entry.file)).parent
    same_drive = start.drive == entry.source.drive
    return Path(os.path.relpath(entry.source, start) if same_drive else entry.source).as_posix()
