"""Laying a label on its upright photo, and refusing one that cannot be meant as it stands."""

from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import cache, partial
from typing import NamedTuple

import cv2
import numpy as np

from tongueseg.errors import DataError
from tongueseg.geometry import Mask, Size, frame_of, iou
from tongueseg.io.photo.orientation import turned_size, upright
from tongueseg.labels.annotation import Annotation, Truth

Reference = Callable[[], Mask]  # a model's mask of the photo, asked for only in case of doubt

AGREEING_IOU = 0.8
CLEARLY_BETTER = 0.05  # in IoU
MAX_STRETCHED_PIXELS = 8192**2
SUSPECT_RIM = 0.25  # of the frame's edge: a mask that covers less is not inverted


class WrongSizeError(DataError):
    """A label that is not of its photo's size, either way round."""


class Placement(Enum):
    """How a label gets onto a photo that has an EXIF orientation. Each value tells the user."""

    AS_DRAWN = ""
    TURNED = "it fits the photo only before its EXIF rotation, so it was turned to match"
    RESCALED = "it states the photo's size before its EXIF rotation, so it was rescaled to match"


class Fit(NamedTuple):
    """A label on its upright photo. `by_reference` if the model's outline decided the placement."""

    truth: Truth
    placement: Placement
    by_reference: bool = False


def fit_label(label: Annotation, size: Size, orientation: int, reference: Reference) -> Fit:
    """For a photo of this upright size. Raises `DataError` for a wrong size or an inverted mask."""
    reference, fit = cache(reference), place(label, size, orientation)
    if orientation != 1 and fit.truth.mask.any():
        for placement in (Placement.TURNED, Placement.RESCALED):
            with suppress(DataError):
                if placement is not fit.placement:
                    other = place(label, size, orientation, placement)
                    if _is_clearly_better(other.truth.mask, fit.truth.mask, reference):
                        fit = other._replace(by_reference=True)
    if fault := _inversion(fit.truth.mask, reference):
        raise DataError(f"{label}: {fault}")
    return fit


def place(
    label: Annotation, size: Size, orientation: int, placement: Placement | None = None
) -> Fit:
    """Without a `placement`, the label's size decides: one shaped as the stored pixels is moved."""
    stored = turned_size(size, orientation)
    # The stated size first: painting at a wrong one may take far more memory than the photo.
    if (found := label.size) in (None, size, stored):
        truth = label.truth(size if placement in (None, Placement.AS_DRAWN) else stored)
        found = frame_of(truth.mask).size
        if found == size and (placement is not Placement.TURNED or size != stored):
            return Fit(truth, Placement.AS_DRAWN)
        if found == stored:
            placement = placement or (Placement.RESCALED if label.in_shares else Placement.TURNED)
            move: Callable[[Mask], Mask] = partial(_rescaled, size=size)
            if placement is Placement.TURNED:
                move = partial(upright, orientation=orientation)
            ignored = None if truth.ignored is None else move(truth.ignored)
            return Fit(Truth(move(truth.mask), ignored), placement)
    assert found
    raise WrongSizeError(f"{label} is {found[0]}x{found[1]}, but its photo is {size[0]}x{size[1]}")


def stretched(label: Annotation, size: Size, orientation: int) -> Mask:
    """A label of any size, over the whole photo. One shaped as the stored pixels is turned."""
    if label.size and label.size[0] * label.size[1] > MAX_STRETCHED_PIXELS:
        raise DataError(
            f"{label} states a size of {label.size[0]}x{label.size[1]}, which is too large"
        )
    mask = label.truth(label.size or size).mask
    if (len(mask) - mask.shape[1]) * (size[1] - size[0]) < 0 and turned_size(
        size, orientation
    ) != size:
        mask = upright(mask, orientation)
    return _rescaled(mask, size)


def _rescaled(mask: Mask, size: Size) -> Mask:
    return cv2.resize(mask * np.uint8(255), size) > 127


def _is_clearly_better(mask: Mask, other: Mask, reference: Reference) -> bool:
    if np.array_equal(mask, other):
        return False
    return iou(mask, reference()) > max(AGREEING_IOU, iou(other, reference()) + CLEARLY_BETTER)


def _inversion(mask: Mask, reference: Reference) -> str:
    """A tongue keeps away from the frame's edge more than its background does, even close up."""
    rim = np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]).mean()
    if rim < SUSPECT_RIM or (agreement := iou(mask, reference())) > 0.9:
        return ""
    if mask.all():
        return "it marks the whole photo as tongue: is it an empty mask, inverted?"
    if iou(~mask, reference()) > max(agreement, 0.5) or (
        agreement < 0.5 and rim > max(mask.mean(), 0.5)
    ):
        return "it is inverted: the background is marked, and the tongue is not"
    return ""
