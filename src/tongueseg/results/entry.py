"""All that a results folder knows of one photo. The fields' names are the journal's format."""

import json
import os
import time
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from tongueseg._utils.files import digest_of
from tongueseg.geometry import Size
from tongueseg.results.layout import (
    FILE_KINDS,
    MEASURED_KINDS,
    RETIRED_KIND,
    SHARED_LABELS,
    Kind,
    Status,
)
from tongueseg.results.outline import Outline

SETTLING_SECONDS = 2  # the coarsest clock of any file system: a younger file can change unseen


class Review(StrEnum):
    """How far a person has dealt with an outline. A model replaces only an unreviewed one."""

    UNREVIEWED = "unreviewed"
    APPROVED = "approved"
    CORRECTED = "corrected"


class Maker(NamedTuple):
    """Which model made an outline, and how it was run."""

    release: str
    model: str  # its file's SHA-256
    shipped: bool
    accurate: bool
    min_probability: float | None


class Prediction(NamedTuple):
    """The model's answer. The numbers are None where an earlier release did not keep them."""

    outline: Outline
    maker: Maker
    confidence: float | None
    tongue_probability: float | None
    tongue_count: int | None


class Correction(NamedTuple):
    """The user's outline, and the paths of the files that it was drawn in."""

    outline: Outline
    sources: list[str]  # from the results folder; absolute for those given with `--masks`


class FileState(NamedTuple):
    """What tells that a photo's file is unchanged, without reading it."""

    size: int
    modified_ns: int
    changed_ns: int  # 0 if the file was too young to be trusted

    @classmethod
    def of(cls, path: Path) -> FileState | None:
        """None if there is no such file."""
        try:
            status = os.stat(path)  # noqa: PTH116  a third of Path's cost
        except OSError:
            return None
        settled = abs(time.time() - status.st_ctime) > SETTLING_SECONDS
        return cls(status.st_size, status.st_mtime_ns, status.st_ctime_ns if settled else 0)

    def vouches_for(self, now: FileState | None) -> bool:
        """Whether the file is surely as it was."""
        return self == now and self.changed_ns != 0


@dataclass(frozen=True)
class Entry:
    """One photo: where it is, its outline, and the state of the files made from that."""

    folder: str  # the absolute input folder
    file: str  # the photo's path from there
    name: str = ""  # its outputs' path under masks/ and the like, without the suffix
    results: str = ""  # where the results folder was then
    missing: bool = False
    displaced: bool = False  # missing, and another picture has its path and its row

    digest: str | None = None  # of the photo's file; None until that has been read
    picture: str = ""  # of its pixels alone
    state: FileState | None = None
    size: Size | None = None  # upright
    orientation: int = 1
    captured: str | None = None  # ISO 8601

    prediction: Prediction | None = None
    correction: Correction | None = None
    review: str = Review.UNREVIEWED
    excluded: bool = False  # from the study: it keeps its outline, but gives no figure or label
    angle: float | None = None  # set for this photo; it overrules the one in `settings`
    history: list[Outline] = field(default_factory=list)  # earlier ones in the shared label files
    given: tuple[str, Outline] | None = None  # the last mask from `--masks`, after its stamp
    problem: str = ""  # with the photo, or with writing its outputs
    edit_problem: str = ""  # why the user's edits cannot be taken in

    kinds: list[str] = field(default_factory=list)  # the outputs asked for, in any run
    settings: dict[str, Any] | None = None  # that it is measured with
    # By kind: the digest of the file that shows the outline, or "" if there is rightly none.
    files: dict[str, str] = field(default_factory=dict)
    outdated: dict[str, list[str]] = field(default_factory=dict)  # digests that are no edits
    records: dict[str, Any] = field(default_factory=dict)  # its part of the files about all photos

    @property
    def source(self) -> Path:
        """The photo's absolute path."""
        return Path(self.folder, self.file)

    @property
    def outline(self) -> Outline | None:
        """The one that every output shows; None until the photo has had its turn."""
        current = self.correction or self.prediction
        return current.outline if current else None

    @property
    def status(self) -> Status | None:
        """None until the photo has had its turn."""
        if self.missing:
            return Status.MISSING
        if self.excluded:
            return Status.EXCLUDED
        if self.problem or self.edit_problem:
            return Status.ERROR
        if self.outline is None:
            return None
        return Status.OK if self.outline.box else Status.NO_TONGUE

    @property
    def is_outlined(self) -> bool:
        """Whether it has an outline, or surely no tongue, and nothing is wrong with it."""
        return self.status in (Status.OK, Status.NO_TONGUE)

    @property
    def review_state(self) -> str:
        """`review`, or "excluded"."""
        return Status.EXCLUDED if self.excluded else self.review

    @property
    def revision(self) -> str:
        """Changes whenever anything does that a reviewer sees or decides."""
        seen = self.outline, self.review, self.excluded, self.angle
        return digest_of(json.dumps(seen).encode())[:16]

    @property
    def edited_kinds(self) -> list[Kind]:
        """Those of its own files that the current correction was drawn in."""
        sources = self.correction.sources if self.correction else ()
        return [kind for kind in FILE_KINDS if kind.path(self.name) in sources] if sources else []

    @property
    def due(self) -> list[Kind]:
        """The outputs that are asked for, and do not show the outline yet."""
        return [
            kind
            for kind in map(Kind, self.kinds)
            if kind not in (self.files if kind in FILE_KINDS else self.records)
        ]

    def outdating(self, kinds: Collection[str]) -> Entry:
        """With these outputs to be made again."""
        outdated = self.outdated | {
            kind: [*self.outdated.get(kind, ()), digest]
            for kind, digest in self.files.items()
            if kind in kinds
        }
        files = {kind: digest for kind, digest in self.files.items() if kind not in kinds}
        records = {kind: record for kind, record in self.records.items() if kind not in kinds}
        return replace(self, files=files, outdated=outdated, records=records)

    def predicted(self, prediction: Prediction) -> Entry:
        """With the model's new answer."""
        after = replace(self, prediction=prediction)
        return after if after.outline == self.outline else after._leaving(self.outline)

    def corrected(self, correction: Correction | None) -> Entry:
        """With the user's new outline or, for None, the model's again."""
        review = Review.CORRECTED if correction else Review.UNREVIEWED
        return replace(self, correction=correction, review=review)._leaving(self.outline)

    def approved(self) -> Entry:
        """With its outline accepted as it stands."""
        review = Review.CORRECTED if self.correction else Review.APPROVED
        return replace(self, review=review, excluded=False)

    def at_angle(self, angle: float | None) -> Entry:
        """With an angle of its own or, for None, without."""
        return self if angle == self.angle else replace(self, angle=angle).outdating(MEASURED_KINDS)

    def _leaving(self, earlier: Outline | None) -> Entry:
        history = self.history
        if earlier is not None and earlier not in history and SHARED_LABELS.keys() & self.kinds:
            history = [*history, earlier]
        return replace(self, history=history).outdating([*Kind])

    def to_json(self) -> str:
        """ASCII, since a file's name need not be valid Unicode."""
        return json.dumps(vars(self))

    @classmethod
    def from_json(cls, text: str) -> Entry:
        """The reverse of `to_json`."""
        stored = json.loads(text)
        if RETIRED_KIND in stored["kinds"]:
            stored["kinds"].remove(RETIRED_KIND)
        stored["files"].pop(RETIRED_KIND, None)
        if stored["prediction"]:
            outline, maker, *numbers = stored["prediction"]
            stored["prediction"] = Prediction(Outline.from_json(outline), Maker(*maker), *numbers)
        if stored["correction"]:
            outline, sources = stored["correction"]
            stored["correction"] = Correction(Outline.from_json(outline), sources)
        if stored["given"]:
            stored["given"] = stored["given"][0], Outline.from_json(stored["given"][1])
        stored["history"] = [*map(Outline.from_json, stored["history"])]
        stored["state"] = stored["state"] and FileState(*stored["state"])
        stored["size"] = stored["size"] and tuple(stored["size"])
        return cls(**stored)
