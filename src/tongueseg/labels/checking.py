"""Opening every photo and label of a set, to name those that would spoil training or a score."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tongueseg.errors import DataError, MissingExtraError, PhotoError
from tongueseg.geometry import Mask, Pixels, iou
from tongueseg.labels import duplicates
from tongueseg.labels.annotation import Annotation, Form
from tongueseg.labels.dataset import Dataset
from tongueseg.labels.sample import Sample
from tongueseg.parallel import in_order
from tongueseg.photo import Photo
from tongueseg.segmenter import shared_segmenter

FAR = 0.8  # an IoU with the model's answer under which a label deserves a look
SUSPECT_RIM = 0.25  # of the frame's edge: a mask that covers less is not inverted
CLEARLY_BETTER = 0.05


class _Seen(NamedTuple):
    sample: Sample
    fingerprint: Pixels | None = None
    error: str = ""
    warnings: tuple[str, ...] = ()


def check(dataset: Dataset, against_model: bool, advance: Callable[[], None]) -> None:
    """Add to the set's errors and warnings, and note in its samples what was learnt of them."""
    samples, fingerprints = [], []
    for _, seen in in_order(partial(_look_at, against_model), dataset.samples):
        dataset.errors += [seen.error] * bool(seen.error)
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


def sound_mask(label: Annotation, photo: Photo, answer: Mask) -> Mask:
    """The label on the upright photo, unless a check would call it an error."""
    return _sound(Sample("", Path(), label), photo, lambda: answer)[1]


def _look_at(against_model: bool, sample: Sample) -> _Seen:
    fingerprint = None
    try:
        photo = sample.open(content := sample.content())
        fingerprint = duplicates.fingerprint(photo)
        answer = cache(lambda: shared_segmenter().segment(photo).mask)
        sample, mask = _sound(sample, photo, answer)
    except (DataError, PhotoError, MissingExtraError) as error:
        return _Seen(sample, fingerprint, str(error))
    checksum = zlib.crc32(np.packbits(mask).data, zlib.crc32(content))
    sample = replace(sample, has_tongue=bool(mask.any()), checksum=f"c{checksum:08x}")
    notes = _cautions(sample)
    if against_model and not notes:
        notes = _disagreement(mask, answer())
    name = sample.label or sample.photo
    return _Seen(sample, fingerprint, "", tuple(f"{name}: {note}" for note in notes))


def _sound(sample: Sample, photo: Photo, answer: Callable[[], Mask]) -> tuple[Sample, Mask]:
    sample, mask = _lined_up(sample, photo, answer)
    if fault := _inversion(mask, answer):
        raise DataError(f"{sample.label}: {fault}")
    return sample, mask


def _lined_up(sample: Sample, photo: Photo, answer: Callable[[], Mask]) -> tuple[Sample, Mask]:
    """If a label's size cannot tell whether it was drawn before EXIF rotation, the tongue can."""
    mask = sample.truth(photo).mask
    if photo.orientation != 1 and mask.any():
        other = replace(sample, as_stored=True)
        turned = other.truth(photo).mask
        differs = not np.array_equal(turned, mask)
        if differs and iou(turned, answer()) > max(FAR, iou(mask, answer()) + CLEARLY_BETTER):
            return other, turned
    return sample, mask


def _inversion(mask: Mask, answer: Callable[[], Mask]) -> str:
    """A tongue keeps away from the frame's edge more than its background does, even close up."""
    rim = np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]).mean()
    if rim < SUSPECT_RIM or (agreement := iou(mask, answer())) > 0.9:
        return ""
    if mask.all():
        return "it marks the whole photo as tongue: is it an empty mask, inverted?"
    if iou(~mask, answer()) > max(agreement, 0.5) or (
        agreement < 0.5 and rim > max(mask.mean(), 0.5)
    ):
        return "it is inverted: the background is marked, and the tongue is not"
    return ""


def _cautions(sample: Sample) -> list[str]:
    if not (label := sample.label):
        return []
    notes = [label.caution] * bool(label.caution)
    if sample.as_stored:
        notes.append("it fits the photo only before its EXIF rotation, so it was turned to match")
    if {shape.form for shape in label.tongues if shape.paint} == {Form.RECTANGLE}:
        notes.append("the tongue is drawn as a rectangle, not outlined")
    return notes


def _disagreement(mask: Mask, answer: Mask) -> list[str]:
    if (agreement := iou(mask, answer)) >= FAR:
        return []
    if not mask.any():
        return ["it is labelled as having no tongue, but the shipped model finds one"]
    if not answer.any():
        return ["the shipped model finds no tongue here"]
    return [f"it is far from the shipped model's outline, at IoU {agreement:.2f}"]
