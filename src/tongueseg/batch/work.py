"""The work on one photo. It touches no results folder, so it can run on any thread or machine."""

import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tongueseg import __version__
from tongueseg.batch import outputs
from tongueseg.batch.journal import Answer, digest_of
from tongueseg.batch.layout import MEASURED_KINDS, Kind, Status
from tongueseg.errors import DataError, MeasureError, MissingExtraError, ModelError, PhotoError
from tongueseg.measurement.settings import Settings
from tongueseg.photo import Photo
from tongueseg.photo.decoding import read_file
from tongueseg.runtime import model_file
from tongueseg.segmentation import Segmentation
from tongueseg.segmenter import Segmenter

if TYPE_CHECKING:
    from tongueseg.labels.annotation import Annotation

_segmenters: dict["Setup", Segmenter] = {}
_loading = threading.Lock()


@dataclass(frozen=True)
class Setup:
    """What all of a run's photos share."""

    model: Path | None
    device: str
    accurate: bool
    made_by: str  # the release, the model's digest and how it is run

    @classmethod
    def of(cls, model: Path | None, device: str, accurate: bool) -> "Setup":
        return cls(model and model.resolve(), device, accurate, _maker(model, accurate))

    def segmenter(self) -> Segmenter:
        """One for each process."""
        with _loading:
            if self not in _segmenters:
                if _maker(self.model, self.accurate) != self.made_by:
                    raise ModelError("a worker has another model or release of tongueseg")
                _segmenters.clear()
                _segmenters[self] = Segmenter(self.model, 1, self.device, self.accurate)
            return _segmenters[self]


def _maker(model: Path | None, accurate: bool) -> str:
    return f"{__version__} {digest_of(model_file(model).read_bytes())}" + " accurate" * accurate


class Measuring(NamedTuple):
    settings: Settings
    label: "Annotation | None"  # the user's own mask, in place of the model's
    stamp: str  # changes when either does


class Job(NamedTuple):
    photo: Path
    kinds: list[Kind]
    done_for: str | None  # the photo's digest, if there is nothing to do unless that has changed
    problem: str = ""
    link: str = ""  # the photo's path from its LabelMe file
    measuring: Measuring | None = None
    label_for: str | None = None  # if set, the user's mask holds only for the photo of this digest


@dataclass(frozen=True)
class Outcome:
    answer: Answer | None  # None: the earlier one holds
    digest: str | None = None  # None if the photo could not be read
    files: dict[Kind, bytes] = field(default_factory=dict)
    records: dict[str, Any] = field(default_factory=dict)


def work(setup: Setup, job: Job) -> Outcome:
    segmenter = setup.segmenter()
    if job.problem:
        return Outcome(Answer(Status.ERROR, job.problem))
    try:
        content = read_file(job.photo)
        if (digest := digest_of(content)) == job.done_for:
            return Outcome(None)
        result = segmenter.segment(photo := Photo(content))
        due = [kind for kind in job.kinds if result.found or not kind.needs_tongue]
        files, records = outputs.make(result, set(due) - MEASURED_KINDS, job.link)
        outcome = Outcome(_answer(result), digest, files, records)
        if job.measuring:
            _measure(outcome, photo, result, job)
    except (PhotoError, MissingExtraError) as error:
        return Outcome(Answer(Status.ERROR, str(error)))
    except MemoryError:
        return Outcome(Answer(Status.ERROR, "not enough memory for this photo"))
    return outcome


def _answer(result: Segmentation) -> Answer:
    return Answer(
        Status.OK if result.found else Status.NO_TONGUE,
        f"found {result.tongue_count} tongues; this is the largest" * (result.tongue_count > 1),
        round(result.confidence, 4),
        result.tongue_count,
        list(result.box) if result.box else None,
    )


def _measure(outcome: Outcome, photo: Photo, result: Segmentation, job: Job) -> None:
    from tongueseg.measurement import pictures
    from tongueseg.measurement.analysis import Analysis

    assert job.measuring
    settings, label, stamp = job.measuring
    label = label if job.label_for in (None, outcome.digest) else None
    record: dict[str, Any] = {"stamp": stamp, "status": Status.NO_TONGUE, "own_mask": bool(label)}
    outcome.records[Kind.MEASUREMENTS] = record
    try:
        if label:
            from tongueseg.labels.checking import sound_mask
        mask = sound_mask(label, photo, result.mask) if label else result.mask
        if mask.any():
            analysis = Analysis(photo, mask, settings)
            record |= {"status": Status.OK, "figures": analysis.figures()}
            outcome.files[Kind.ZONES] = outputs.jpeg(pictures.zones_picture(analysis))
            outcome.files[Kind.THUMBNAIL] = outputs.jpeg(pictures.thumbnail(analysis))
    except (MeasureError, DataError, PhotoError) as error:
        record |= {"status": Status.ERROR, "message": str(error)}
