"""One photo's label, whatever format it came from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from tongueseg.errors import DataError
from tongueseg.geometry import Mask, Points, Size
from tongueseg.io.text import explaining
from tongueseg.labels.classes import is_background, is_ignored

Painter = Callable[[Size], Mask]  # a `partial`, so that it can go to other processes
ENCLOSED = 0.9  # a rectangle around this much of an outline is its bounding box


class Truth(NamedTuple):
    """A label as pixels: bool (H, W)."""

    mask: Mask
    ignored: Mask | None = None  # pixels that count as neither tongue nor background


class Form(Enum):
    """A rectangle may be only a bounding box."""

    AREA = auto()
    RECTANGLE = auto()


@dataclass(frozen=True)
class Shape:
    """One thing that was drawn, with its class and a detector's score."""

    label: str
    paint: Painter | None  # None: a point, a line or a detector's box, which outlines nothing
    form: Form = Form.AREA
    score: float = 1


def score_of(stored: Any) -> float:
    """A detector's score, where a file may have none. Zero is the lowest."""
    return 1 if stored in (None, "") else float(stored)


def polygon(
    label: str, fill: Callable[[Points, Size], Mask], points: Points, form: Form = Form.AREA
) -> Shape:
    """A shape that `fill` paints, in its format's pixel convention."""
    return Shape(label, partial(fill, points) if len(points) > 2 else None, form)


@dataclass(frozen=True)
class Annotation:
    """What the file `source` says of one photo. Nothing is painted until `truth` is called."""

    source: Path
    photo: str = ""  # as the file names it; if it does not, the file's own name tells
    size: Size | None = None
    shapes: tuple[Shape, ...] = ()
    declared: frozenset[str] = frozenset()  # the classes that the file offers, used or not
    chosen: frozenset[str] = frozenset()  # those that are the tongue
    photo_id: str = ""  # COCO's
    split: str = ""
    per_photo: bool = False  # the format has a file for each photo
    holds_photo: bool = False
    unlabelled: bool = False  # the photo is listed, but nobody has dealt with it
    in_shares: bool = False  # made from shares of the upright photo, though `size` is as stored
    problem: str = ""  # why it cannot be used
    caution: str = ""

    @property
    def classes(self) -> set[str]:
        """Those that something is outlined in."""
        labels = {shape.label for shape in self.shapes if shape.paint}
        return {label for label in labels if not is_background(label) and not is_ignored(label)}

    @property
    def tongues(self) -> list[Shape]:
        """The shapes of the chosen classes."""
        return [shape for shape in self.shapes if shape.label in self.chosen]

    @property
    def is_one_of_many(self) -> bool:
        """Whether its file is a whole set's, not named after this photo."""
        return bool(self.photo or self.photo_id) and not self.per_photo

    def surest(self) -> Self:
        """Without a detector's less confident guesses."""
        best = max((shape.score for shape in self.tongues), default=0)
        return replace(self, shapes=tuple(s for s in self.shapes if s.score >= best))

    def truth(self, photo_size: Size) -> Truth:
        """At the size that the file states or, failing that, the photo's."""
        size, tongues = self.size or photo_size, self.tongues
        problem = self.problem
        if tongues and not any(shape.paint for shape in tongues):
            problem = f"{tongues[0].label!r} has only a box, a line or a point, and no outline"
        if problem:
            raise DataError(f"{self}: {problem}")
        mask, ignored = np.zeros(size[::-1], bool), None
        with explaining(self):
            for shape in self.shapes:
                wanted = shape.label in self.chosen
                if not shape.paint or (wanted and self._bounds_another(shape, size)):
                    continue
                if wanted:
                    mask |= shape.paint(size)
                elif is_background(shape.label):
                    mask &= ~shape.paint(size)
                elif is_ignored(shape.label):
                    ignored = shape.paint(size) if ignored is None else ignored | shape.paint(size)
        return Truth(mask if ignored is None else mask & ~ignored, ignored)

    def _bounds_another(self, shape: Shape, size: Size) -> bool:
        if shape.form is not Form.RECTANGLE or not shape.paint:
            return False
        box = shape.paint(size)
        areas = (s.paint(size) for s in self.tongues if s.paint and s.form is Form.AREA)
        return any(np.count_nonzero(a & box) > ENCLOSED * np.count_nonzero(a) for a in areas)

    def __str__(self) -> str:
        which = f" ({self.photo or self.photo_id})" if self.is_one_of_many else ""
        return f"{self.source}{which}"
