"""Opening every photo and label of a set, to name those that would spoil training or a score."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from tongueseg._utils.parallel import in_order
from tongueseg._utils.reporting import Reporter
from tongueseg.datasets import duplicates
from tongueseg.datasets.dataset import Dataset
from tongueseg.datasets.sample import Sample
from tongueseg.errors import DataError, MissingExtraError, PhotoError
from tongueseg.geometry import Mask, Pixels, iou
from tongueseg.io.photo import Photo
from tongueseg.labels.annotation import Annotation, Form, Truth
from tongueseg.labels.fitting import AGREEING_IOU, Fit, Placement, fit_label

Predictor = Callable[[Photo], Mask]  # the shipped model's; called from several threads


class Opened(NamedTuple):
    """A sample that has passed, while its files are in memory."""

    sample: Sample
    content: bytes
    photo: Photo
    truth: Truth


Visit = Callable[[Opened], Any]  # called from several threads


class _Inspected(NamedTuple):
    sample: Sample
    fingerprint: Pixels | None = None
    error: str = ""
    adjustment: str = ""
    warnings: tuple[str, ...] = ()
    visited: Any = None


def check(
    dataset: Dataset,
    predictor: Predictor,
    reporter: Reporter,
    against_model: bool,
    visit: Visit | None = None,
) -> list[Any]:
    """Add to the set's errors and warnings, and note in its samples what was learnt of them.

    `predictor` settles doubts about a label. If `against_model`, every label is compared with it.
    `visit` does the caller's work on each sample until an error is found, so that no photo need be
    decoded twice. Returns what it gave.
    """

    def inspect(sample: Sample) -> _Inspected:
        return _inspect(predictor, against_model, None if dataset.errors else visit, sample)

    samples, fingerprints, visited = [], [], []
    with reporter.progress("Reading" if visit else "Checking", len(dataset.samples)) as advance:
        for _, seen in in_order(inspect, dataset.samples):
            visited.append(seen.visited)
            if seen.error:
                dataset.errors.append(seen.error)
            if seen.adjustment:
                dataset.adjustments[seen.sample.name] = seen.adjustment
            dataset.warnings += seen.warnings
            if seen.fingerprint is not None:
                samples.append(seen.sample)
                fingerprints.append(seen.fingerprint)
            advance()
    copies = list(duplicates.find_copies(fingerprints))
    for copy, original in ((samples[a], samples[b]) for a, b in copies):
        if copy.split == original.split:
            dataset.warnings.append(f"{copy.photo}: it is a duplicate of {original.photo}")
        else:
            dataset.errors.append(
                f"{copy.photo}: it is in {copy.split or 'no split'}, but is a duplicate of "
                f"{original.photo} in {original.split or 'no split'}"
            )
    if not dataset.errors:
        dataset.samples = duplicates.grouped(samples, copies)
        if dataset.classes and samples and not any(sample.has_tongue for sample in samples):
            dataset.warnings.append(f"{dataset.path}: every label is empty")
    return visited


def _inspect(
    predictor: Predictor, against_model: bool, visit: Visit | None, sample: Sample
) -> _Inspected:
    fingerprint, label = None, sample.label
    try:
        photo = sample.open(content := sample.content())
        fingerprint, predicted = duplicates.fingerprint(photo), cache(lambda: predictor(photo))
        if label:
            fit = fit_label(label, photo.frame.size, photo.orientation, predicted)
        else:
            fit = Fit(sample.truth(photo), Placement.AS_DRAWN)
    except (DataError, PhotoError, MissingExtraError) as error:
        return _Inspected(sample, fingerprint, str(error))
    mask, name = fit.truth.mask, label or sample.photo
    checksum = f"c{zlib.crc32(np.packbits(mask).data, zlib.crc32(content)):08x}"
    sample = replace(
        sample, placement=fit.placement, has_tongue=bool(mask.any()), checksum=checksum
    )
    notes, adjustment = _cautions(label) if label else [], ""
    if against_model and not notes:
        notes = _disagreement(mask, predicted())
    if fit.placement is not Placement.AS_DRAWN and mask.any():
        adjustment = f"{name}: {fit.placement.value}"
        if fit.by_reference:
            adjustment += ", as the shipped model's outline suggests"
    warnings = tuple(f"{name}: {note}" for note in notes)
    visited = visit(Opened(sample, content, photo, fit.truth)) if visit else None
    return _Inspected(sample, fingerprint, "", adjustment, warnings, visited)


def _cautions(label: Annotation) -> list[str]:
    notes = [label.caution] if label.caution else []
    if {shape.form for shape in label.tongues if shape.paint} == {Form.RECTANGLE}:
        notes.append("the tongue is drawn as a rectangle, not outlined")
    return notes


def _disagreement(mask: Mask, predicted: Mask) -> list[str]:
    if (agreement := iou(mask, predicted)) >= AGREEING_IOU:
        return []
    if not mask.any():
        return ["it is labelled as having no tongue, but the shipped model finds one"]
    if not predicted.any():
        return ["the shipped model finds no tongue here"]
    return [f"it is far from the shipped model's outline, at IoU {agreement:.2f}"]
