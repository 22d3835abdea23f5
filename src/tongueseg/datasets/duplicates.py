"""Copies of one photo, also when resized or saved again."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from tongueseg.datasets.sample import Sample
from tongueseg.geometry import Pixels
from tongueseg.io.photo import Photo

SIDE = 12
# Of a thumbnail's levels. Two shots of one person in one device differ by more.
MAX_DIFFERENCE = 4
ROBOFLOW_COPY = re.compile(r"([^/]+)\.rf\.\w+\.\w+$")  # it names augmented copies alike


def fingerprint(photo: Photo) -> Pixels:
    """A tiny thumbnail, flattened."""
    pixels, _ = photo.view(photo.frame, (16 * SIDE, 16 * SIDE))
    return cv2.resize(pixels, (SIDE, SIDE), interpolation=cv2.INTER_AREA).ravel()


def find_copies(fingerprints: Sequence[Pixels]) -> Iterator[tuple[int, int]]:
    """The place of each copy, with that of a photo that it repeats."""
    prints = np.array(fingerprints, np.int16).reshape(len(fingerprints), 3 * SIDE**2)
    brightness = prints.mean(axis=1)
    order = np.argsort(brightness, kind="stable")
    prints, brightness = prints[order], brightness[order]
    spots = np.ascontiguousarray(prints[:, ::37])
    # Only photos of about the same brightness are compared, and at first only in a few spots.
    for place, start in enumerate(np.searchsorted(brightness, brightness - 1.5).tolist()):
        gaps = np.abs(spots[start:place] - spots[place]).max(axis=1)
        for other in np.flatnonzero(gaps <= MAX_DIFFERENCE)[::-1] + start:
            if np.abs(prints[other] - prints[place]).max() <= MAX_DIFFERENCE:
                pair = int(order[place]), int(order[other])
                yield max(pair), min(pair)
                break


def grouped(samples: Sequence[Sample], copies: Sequence[tuple[int, int]]) -> list[Sample]:
    """The samples, with one group for all that share a patient or are copies."""
    groups = [s.group or _original_of(s.name) for s in samples]
    merged: dict[str, str] = {}

    def root(group: str) -> str:
        while group in merged:
            merged[group] = merged.get(merged[group], merged[group])
            group = merged[group]
        return group

    for pair in copies:
        first, second = sorted(root(groups[place]) for place in pair)
        if first != second:
            merged[second] = first
    return [replace(s, group=root(group)) for s, group in zip(samples, groups, strict=True)]


def _original_of(name: str) -> str:
    copy = ROBOFLOW_COPY.search(name)
    return copy[1] if copy else name
