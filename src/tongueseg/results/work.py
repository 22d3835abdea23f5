"""The work on one photo. It touches no results folder, so it can run on any thread or machine."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from tongueseg._utils.files import digest_of
from tongueseg.errors import DataError, MissingExtraError, PhotoError
from tongueseg.io.photo import Photo, orientation
from tongueseg.io.photo.decoding import open_image, read_file
from tongueseg.io.photo.tags import capture_time
from tongueseg.results import outputs
from tongueseg.results.entry import Correction, Entry, FileState, Prediction
from tongueseg.results.layout import FULL_PICTURES, Kind
from tongueseg.results.model_choice import ModelChoice
from tongueseg.results.outline import Outline

if TYPE_CHECKING:
    from tongueseg.labels.annotation import Annotation


class GivenLabel(NamedTuple):
    """A mask or label from outside the results folder."""

    label: Annotation
    stamp: str  # changes when its file does


class Job(NamedTuple):
    """A photo's entry as the run wants it, and what is needed to get there."""

    entry: Entry
    state: FileState | None  # of the photo's file, before it is read
    predict: bool
    link: str  # the photo's path from its LabelMe file
    given: GivenLabel | None

    @property
    def has_work(self) -> bool:
        """Whether there is something to do even if the photo is unchanged."""
        entry = self.entry
        return not entry.edit_problem and bool(self.predict or self.given or entry.due)


@dataclass(frozen=True)
class Update:
    """What came of a job."""

    entry: Entry
    files: dict[Kind, bytes | None] = field(default_factory=dict)  # None: it must not be there
    worked: bool = False
    is_stranger: bool = False  # another picture is at the path, and `entry` has only its digests

    @classmethod
    def failed(cls, entry: Entry, problem: str) -> Update:
        """The photo keeps its outline, and is read again by the next run."""
        return cls(replace(entry, problem=problem, state=None), worked=True)


def work(model: ModelChoice, job: Job) -> Update:
    """Do the job. What goes wrong with this one photo is in the update, and is not raised."""
    entry = replace(job.entry, problem="")
    if not job.has_work and entry.state and entry.state.vouches_for(job.state) and entry.picture:
        return Update(entry)
    try:
        content = read_file(entry.source)
        digest = digest_of(content)
        if not job.has_work and digest == entry.digest and entry.picture:
            return Update(replace(entry, state=job.state))
        photo = Photo(content, in_full=not FULL_PICTURES.isdisjoint(entry.due))
        if entry.digest not in (None, digest) and entry.picture != photo.picture_digest:
            stranger = Entry(entry.folder, entry.file, digest=digest, picture=photo.picture_digest)
            return Update(stranger, is_stranger=True)
        if entry.edit_problem:  # its files stay as they are until the user has settled that
            return Update(entry)
        entry = replace(_as_now_tagged(entry, photo, digest), state=job.state)
        entry = replace(entry, captured=capture_time(open_image(content)) or entry.captured)
        return _updated(model, job._replace(entry=entry), photo)
    except (PhotoError, MissingExtraError) as error:
        return Update.failed(entry, str(error))
    except MemoryError:
        return Update.failed(entry, "not enough memory for this photo")


def _updated(model: ModelChoice, job: Job, photo: Photo) -> Update:
    entry = job.entry
    if job.predict:
        found = model.segmenter().segment(photo)
        outline = Outline.of_result(found)
        numbers = round(found.confidence, 4), round(found.tongue_probability, 4)
        entry = entry.predicted(Prediction(outline, model.maker, *numbers, found.tongue_count))
    if job.given:
        try:
            entry = _with_given(entry, job.given, photo)
        except (DataError, PhotoError) as error:
            return Update.failed(entry, str(error))
    assert entry.outline is not None
    files, records = outputs.make(entry.outline.on(photo), entry, job.link)
    worked = job.has_work or bool(entry.due)
    return Update(replace(entry, records=entry.records | records), files, worked)


def _as_now_tagged(entry: Entry, photo: Photo, digest: str) -> Entry:
    """Other tags may mean other colours, or that the picture is now shown turned."""
    if entry.digest not in (None, digest):
        if entry.size and entry.orientation != photo.orientation:
            entry = _turned(entry, photo.orientation)
        entry = entry.outdating([kind for kind in Kind if kind not in entry.edited_kinds])
    entry = replace(entry, digest=digest, picture=photo.picture_digest)
    return replace(entry, size=photo.frame.size, orientation=photo.orientation)


def _turned(entry: Entry, now: int) -> Entry:
    def turned(outline: Outline) -> Outline:
        assert entry.size
        stored = orientation.as_stored(outline.mask(entry.size), entry.orientation)
        return Outline.of(orientation.upright(stored, now))

    prediction, correction = entry.prediction, entry.correction
    return replace(
        entry,
        angle=None,
        prediction=prediction._replace(outline=turned(prediction.outline)) if prediction else None,
        correction=Correction(turned(correction.outline), []) if correction else None,
    )


def _with_given(entry: Entry, given: GivenLabel, photo: Photo) -> Entry:
    from tongueseg.labels.fitting import fit_label
    from tongueseg.results.label_files import disagreement, within_rounding

    size, model = photo.frame.size, entry.prediction.outline if entry.prediction else Outline()
    mask = fit_label(given.label, size, photo.orientation, lambda: model.mask(size)).truth.mask
    outline = Outline.of(mask)
    # If it was given before, what the user has corrected since then is newer.
    if not (entry.given and entry.given[1] == outline):
        if not (entry.correction and entry.edited_kinds):
            entry = entry.corrected(Correction(outline, [str(given.label.source)]))
        elif not within_rounding(mask, entry.correction.outline.mask(size), pixels=2):
            raise disagreement(entry.correction.sources[0], str(given.label.source))
    return replace(entry, given=(given.stamp, outline))
