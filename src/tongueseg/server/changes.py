"""The changes that the review page asks for."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from tongueseg.errors import SettingError
from tongueseg.io.photo import Photo
from tongueseg.results import retouching
from tongueseg.results.entry import Correction, Entry
from tongueseg.results.outline import Outline
from tongueseg.results.reviewing import ReviewSession

Line = Annotated[list[tuple[float, float]], Field(min_length=1, max_length=100_000)]


class Change(BaseModel):
    """One change to one photo, as it was at `revision`."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    revision: str
    action: Literal[
        "approve", "exclude", "include", "angle", "restore",
        "no_tongue", "model", "draw", "brush", "box",
    ]  # fmt: skip
    lines: list[Line] = []  # draw: the outline; brush: the stroke; box: two corners
    radius: float = Field(default=1, gt=0)
    angle: float | None = None
    to: str = ""  # the revision to restore

    def applied(self, session: ReviewSession, number: int, entry: Entry) -> Entry:
        """Raises `SettingError` if it cannot be made."""
        match self.action:
            case "exclude" | "include":
                return replace(entry, excluded=self.action == "exclude")
            case "restore":
                return session.restored(number, self.to, entry)
        if entry.outline is None or entry.missing or entry.problem or entry.edit_problem:
            raise SettingError("this photo has no outline to work on, and can only be excluded")
        match self.action:
            case "approve":
                return entry.approved()
            case "angle":
                return entry.at_angle(self.angle)
            case "model":
                return entry.corrected(None)
            case "no_tongue" if not entry.outline.box:
                return entry.approved()
        return entry.corrected(Correction(self._outline(session, entry), []))

    def _outline(self, session: ReviewSession, entry: Entry) -> Outline:
        if self.action == "no_tongue":
            return Outline()
        if not (lines := [np.array(line) for line in self.lines]):
            raise SettingError(f"{self.action} needs lines")
        assert entry.size and entry.outline is not None
        if self.action == "draw":
            return retouching.drawn(lines, entry.size)
        if self.action == "brush":
            return retouching.brushed(entry.outline, lines[0], self.radius, entry.size)
        box = retouching.box_between(lines[0])
        result = session.trusting_segmenter.segment(Photo(session.content(entry)), box)
        if not result.found:
            raise SettingError("the model sees no tongue in that box: draw it instead")
        return Outline.of_result(result)
