"""Reading back the label files of a results folder, and telling an edit from a mere saving."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from tongueseg.errors import DataError
from tongueseg.geometry import Mask, Size, box_around, frame_of
from tongueseg.io.text import explaining, read_json
from tongueseg.labels import painting, tracing
from tongueseg.labels.annotation import Annotation
from tongueseg.labels.classes import TONGUE, is_tongue, listed
from tongueseg.labels.formats import coco, label_studio, labelme, yolo
from tongueseg.labels.masks import MaskImage
from tongueseg.results.layout import Kind
from tongueseg.results.outline import Outline

READERS = {Kind.LABELME: labelme.read, Kind.COCO: coco.read, Kind.LABEL_STUDIO: label_studio.read}
FILLS = {
    Kind.LABELME: painting.by_centres,
    Kind.YOLO: painting.by_whole_pixels,
    Kind.COCO: painting.by_corners,
    Kind.LABEL_STUDIO: painting.by_corners,
}


def read_labels(path: Path, kind: Kind) -> list[Annotation]:
    """One for a photo's own file, and any number for a file about all photos."""
    if kind is Kind.MASK:
        return [MaskImage(path)]
    with explaining(path):
        if kind is Kind.YOLO:
            labels = yolo.read(path, {"0": TONGUE})
        else:
            labels = READERS[kind](path, read_json(path))
    return [_with_tongue_chosen(label) for label in labels]


def _with_tongue_chosen(label: Annotation) -> Annotation:
    chosen = frozenset(shape.label for shape in label.shapes if is_tongue(shape.label))
    if label.classes and not chosen:
        problem = f"it outlines only {listed(label.classes)}: call the tongue {TONGUE!r}"
        return replace(label, problem=problem)
    return replace(label, chosen=chosen)


def shows(kind: Kind, painted: Mask, outline: Outline) -> bool:
    """Whether a file of this kind, which paints as `painted`, is `outline` as it was written.

    Tools rewrite a file that was only looked at. Taken for an edit, its few points would coarsen
    the outline.
    """
    size: Size = frame_of(painted).size
    exact = outline.mask(size)
    if kind is Kind.MASK:
        return np.array_equal(painted, exact)
    if within_rounding(painted, exact):
        return True
    fill = FILLS[kind]
    return any(
        within_rounding(painted, tracing.painted(trace(exact, fill), fill, size))
        for trace in (tracing.trace_for_editing, tracing.trace)
    )


def within_rounding(first: Mask, second: Mask, pixels: int = 1) -> bool:
    """Whether two masks of one size nowhere differ by more than this many pixels."""
    difference = (first != second).view(np.uint8)
    if not (box := box_around(difference)):
        return True
    square = np.ones((pixels + 1,) * 2, np.uint8)
    return not cv2.erode(difference[box.slices], square, borderValue=(0,)).any()


def disagreement(first: str, second: str) -> DataError:
    """For two of the user's files, by their paths."""
    return DataError(f"{first} and {second} were both edited, and disagree: delete one of them")
