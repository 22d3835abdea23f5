"""Finding a 24-patch chart anywhere in a photo: a lattice of plain squares."""

from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np

from tongueseg.geometry import Matrix, Pixels, Points
from tongueseg.io.photo import Photo

SEARCH_SIDES = (800, 1600)  # of the photo's longer side: for near charts, then for far ones
FLATNESS = (10, 20, 5)  # levels by which a patch may vary over three pixels
MIN_AREA, MIN_PATCHES = 20, 10
MAX_SQUARES = 400  # tiles or a checked shirt must not make the search slow
COLUMNS, ROWS = 6, 4


def chart_placings(photo: Photo) -> Iterator[list[Points]]:
    """For each lattice, the ways in which a chart could lie on it, turned or mirrored.

    Each is (4, 2): the centres of the brown, bluish green, black and white patches in the photo.
    """
    for side in SEARCH_SIDES:
        scale = min(side / max(photo.frame.size), 1)
        pixels = photo.view(photo.frame, photo.frame.scaled(scale, scale).size)[0]
        changes = cv2.morphologyEx(cv2.blur(pixels, (3, 3)), cv2.MORPH_GRADIENT, np.ones((3, 3)))
        for level in FLATNESS:
            centres, sides = _squares(cv2.inRange(changes, (0,) * 3, (level,) * 3))
            for cells, to_picture in _lattices(centres, sides):
                yield [(corners + 0.5) / scale for corners in _placings(cells, to_picture)]
        if scale == 1:
            return


def _squares(flat: Pixels) -> tuple[Points, Points]:
    """The centres and sides of the flat areas that are about square."""
    found = []
    for contour in cv2.findContours(flat, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if MIN_AREA <= (area := cv2.contourArea(contour)) <= flat.size / (COLUMNS * ROWS):
            centre, (width, height), _ = cv2.minAreaRect(contour)
            if area > 0.75 * width * height and max(width, height) < 1.7 * min(width, height):
                found.append((*centre, area**0.5))
    largest = np.array(sorted(found, key=lambda square: -square[2])[:MAX_SQUARES]).reshape(-1, 3)
    return largest[:, :2], largest[:, 2]


def _lattices(centres: Points, sides: Points) -> Iterator[tuple[Points, Matrix]]:
    """The cells that hold a square, and the homography from cells to the picture."""
    tried = np.zeros(len(centres), bool)
    for seed, (centre, side) in enumerate(zip(centres, sides, strict=True)):
        alike = np.flatnonzero(np.abs(np.log(sides / side)) < 0.4)
        if tried[seed] or len(alike) < MIN_PATCHES:
            continue
        if (steps := _steps(centres[alike] - centre, side)) is None:
            continue
        to_picture: Matrix | None = np.vstack([np.column_stack([*steps, centre]), [0, 0, 1]])
        # Outwards by stages, since perspective bends the lattice.
        for reach in (2, 3, COLUMNS - 1):
            if to_picture is None or abs(np.linalg.det(to_picture)) < 1e-6:
                break
            places = cv2.perspectiveTransform(centres[None, alike], np.linalg.inv(to_picture))[0]
            cells = np.rint(places)
            fits = (np.abs(places - cells).max(axis=1) < 0.25) & (
                np.abs(cells).max(axis=1) <= reach
            )
            enough = fits.sum() >= 5
            to_picture = (
                cv2.findHomography(cells[fits], centres[alike[fits]])[0] if enough else None
            )
        else:
            if to_picture is not None and fits.sum() >= MIN_PATCHES:
                tried[alike[fits]] = True
                yield cells[fits], to_picture


def _steps(offsets: Points, side: float) -> tuple[Points, Points] | None:
    """To the nearest square, and to the nearest one at about a right angle to that."""
    distances = np.hypot(*offsets.T)
    near = [n for n in distances.argsort()[:9] if 0.8 * side < distances[n] < 3 * side]
    for other in near[1:]:
        lengths = distances[near[0]] * distances[other]
        is_square = abs(offsets[near[0]] @ offsets[other]) < 0.4 * lengths
        if is_square and distances[other] < 1.6 * distances[near[0]]:
            return offsets[near[0]], offsets[other]
    return None


def _placings(cells: Points, to_picture: Matrix) -> Iterator[Points]:
    """The windows of a chart's size that hold about as many squares as any does."""
    windows = []
    starts = [*product(range(1 - COLUMNS, 1), repeat=2)]
    for start, size in product(np.array(starts), ((COLUMNS, ROWS), (ROWS, COLUMNS))):
        count = int(((cells >= start) & (cells < start + size)).all(axis=1).sum())
        windows.append((count, start, size))
    windows.sort(key=lambda window: -window[0])
    for count, start, (width, height) in windows[:3]:
        if count >= max(windows[0][0] - 1, MIN_PATCHES):
            box = start + np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (width - 1, height - 1)
            corners = cv2.perspectiveTransform(box[None].astype(float), to_picture)[0]
            corners = corners if width == COLUMNS else corners[[0, 3, 2, 1]]
            for order in ([0, 1, 2, 3], [2, 3, 0, 1], [1, 0, 3, 2], [3, 2, 1, 0]):
                yield corners[order]
