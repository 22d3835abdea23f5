"""From a mask to polygons that paint it again."""

from collections.abc import Callable, Iterable
from functools import partial

import cv2
import numpy as np

from tongueseg.geometry import Mask, Pixels, Points, Size, box_around, evenly_spaced, frame_of, iou
from tongueseg.labels.painting import by_corners

Fill = Callable[[Points, Size], Mask]  # a format's way of painting a polygon
Simplifier = Callable[[Pixels], Points]  # from all of a ring's points to fewer

CLOSE_IOU, EDITING_IOU = 0.998, 0.995
TOLERANCES = (1 / 300, 1 / 450, 1 / 650, 1 / 1000)  # of the mask's size, coarsest first
EDITING_POINTS = (28, 32, 40, 48, 64, 96)  # in each ring
FIT_SAMPLES, BREAK_SPACING = 768, 4


def trace(mask: Mask, fill: Fill) -> list[Points]:
    """A polygon for each piece, in whole pixels, that `fill` paints to IoU 0.998."""
    return _traced(mask, fill, CLOSE_IOU, [])


def trace_for_editing(mask: Mask, fill: Fill) -> list[Points]:
    """A polygon for each piece, with as few points to drag as keep IoU 0.995: often about 32."""
    fits = [partial(_fitted, count=count, fill=fill) for count in EDITING_POINTS]
    return _traced(mask, fill, EDITING_IOU, fits)


def painted(polygons: Iterable[Points], fill: Fill, size: Size) -> Mask:
    """What a reader of these polygons sees: bool (H, W)."""
    mask = np.zeros(size[::-1], bool)
    for points in polygons:
        mask |= fill(points, size)
    return mask


def _traced(mask: Mask, fill: Fill, min_iou: float, first: Iterable[Simplifier]) -> list[Points]:
    if not (box := box_around(mask)):
        return []
    inside = np.ascontiguousarray(mask[box.slices])
    pieces = _pieces(inside, corners=fill is by_corners)
    finer: list[Simplifier] = [
        partial(_simplified, tolerance=t * max(box.size)) for t in (*TOLERANCES, 0)
    ]
    for simplify in (*first, *finer):
        polygons = [_joined([*map(simplify, rings)]) for rings in pieces]
        repainted = np.zeros_like(inside)
        for points in polygons:
            x, y, width, height = cv2.boundingRect(np.ceil(points).astype(np.int32))
            x, y = max(x - 1, 0), max(y - 1, 0)
            part = repainted[y : y + height + 1, x : x + width + 1]
            part |= fill(points - (x, y), frame_of(part).size) if part.size else False
        if iou(repainted, inside) >= min_iou:
            break
    return [points + box[:2] for points in polygons]


def _pieces(mask: Mask, corners: bool) -> list[list[Pixels]]:
    """Each piece's outer ring, then its holes."""
    pixels: Pixels = mask.view(np.uint8)
    if corners:  # at twice the size, each edge pixel's centre rounds to the corner beside it
        pixels = cv2.resize(pixels, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    rings, links = cv2.findContours(pixels, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    pieces: dict[int, list[Pixels]] = {}
    for index, (ring, parent) in enumerate(zip(rings, links[0, :, 3].tolist(), strict=True)):
        points = (ring[:, 0] + 1) // 2 if corners else ring[:, 0]
        pieces.setdefault(index if parent < 0 else parent, []).append(points)
    return list(pieces.values())


def _joined(rings: list[Points]) -> Points:
    """No format's polygon has holes, so each hangs on the outline by a slit without width."""
    outer, *holes = rings
    joints = [int(np.abs(outer - hole[0]).sum(axis=1).argmin()) for hole in holes]
    parts, done = [], 0
    for joint, hole in sorted(zip(joints, holes, strict=True), key=lambda pair: pair[0]):
        parts += [outer[done : joint + 1], hole, hole[:1]]
        done = joint
    points = np.concatenate([*parts, outer[done:]])
    return np.resize(points, (max(len(points), 3), 2)).astype(np.float64)


def _simplified(ring: Pixels, tolerance: float) -> Pixels:
    if tolerance and len(fewer := cv2.approxPolyDP(ring, tolerance, closed=True)) > 3:
        return fewer[:, 0]
    distinct: Pixels = ring[(ring != np.roll(ring, 1, axis=0)).any(axis=1)]
    return distinct if len(distinct) else ring[:1]


def _fitted(ring: Pixels, count: int, fill: Fill) -> Points:
    """Corners on the ring would cut off every bulge, so these lie where the sides fit it best."""
    if len(ring) <= count:
        return _simplified(ring, 0)
    samples, steps = evenly_spaced(ring, FIT_SAMPLES), np.arange(FIT_SAMPLES)
    breaks = np.unique(_breaks(samples, count))
    units = np.eye(len(breaks))
    shares = np.column_stack([np.interp(steps, breaks, u, period=FIT_SAMPLES) for u in units])
    corners: Points = np.linalg.solve(shares.T @ shares, shares.T @ samples)
    # Only the tools that count from pixel corners paint between whole pixels.
    corners = corners.round(2) if fill is by_corners else _on_whole_pixels(corners)
    return corners.clip(ring.min(axis=0), ring.max(axis=0))


def _on_whole_pixels(corners: Points) -> Points:
    """Each on the nearby pixel that moves the sides least: sliding along them costs nothing."""
    sides = np.roll(corners, -1, axis=0) - corners
    normals = sides[:, ::-1] * (1, -1) / np.sqrt(np.hypot(*sides.T) + 1e-9)[:, None]
    choices = corners.round()[:, None] + np.mgrid[-2:3, -2:3].reshape(2, -1).T
    moves = choices - corners[:, None]
    shift = sum((moves @ n[..., None])[..., 0] ** 2 for n in (normals, np.roll(normals, 1, axis=0)))
    nearest: Points = choices[
        np.arange(len(corners)), np.argmin(shift + 0.02 * (moves**2).sum(2), 1)
    ]
    return nearest


def _breaks(samples: Points, count: int) -> list[int]:
    """The samples that divide a ring into its `count` straightest stretches."""
    x, y = (samples - samples.mean(axis=0)).T
    sums = np.cumsum([np.ones_like(x), x, y, x * x, y * y, x * y], axis=1)
    sums = np.pad(sums, [(0, 0), (1, 0)])[:, ::BREAK_SPACING]
    number, x, y, xx, yy, xy = sums[:, :, None] - sums[:, None]  # by end, then start
    held = np.maximum(number, 1)
    xx, yy, xy = xx - x * x / held, yy - y * y / held, xy - x * y / held
    off_line = np.abs((xx + yy) / 2 - np.hypot((xx - yy) / 2, xy))  # squared, and summed
    cost = np.where(number > 0, np.sqrt(off_line * held), np.inf)  # about the area that is missed
    best, starts = cost[:, 0], []
    for _ in range(count - 1):
        totals = cost + best
        starts.append(totals.argmin(axis=1))
        best = totals.min(axis=1)
    breaks = [len(best) - 1]
    for start in reversed(starts):
        breaks.append(int(start[breaks[-1]]))
    return [place * BREAK_SPACING % len(samples) for place in breaks]
