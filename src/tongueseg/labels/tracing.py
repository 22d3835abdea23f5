"""From a mask to polygons that paint it again, with few enough points to correct in an editor."""

from collections.abc import Callable

import cv2
import numpy as np

from tongueseg.geometry import Mask, Pixels, Points, Size, box_around, frame_of, iou
from tongueseg.labels.painting import by_corners

LEAST_IOU = 0.998  # leaves room for a second conversion within 0.995
TOLERANCES = (1 / 300, 1 / 450, 1 / 650, 1 / 1000)  # of the mask's size, coarsest first


def trace(mask: Mask, fill: Callable[[Points, Size], Mask]) -> list[Points]:
    """A polygon for each piece, in whole pixels, for the convention that `fill` paints by."""
    if not (box := box_around(mask)):
        return []
    inside = np.ascontiguousarray(mask[box.slices])
    pieces = _pieces(inside, corners=fill is by_corners)
    for tolerance in TOLERANCES:
        polygons = [_joined(rings, tolerance * max(box.size)) for rings in pieces]
        painted = np.zeros_like(inside)
        for points in polygons:
            x, y, width, height = cv2.boundingRect(points.astype(np.int32))
            part = painted[y : y + height, x : x + width]
            part |= fill(points - (x, y), frame_of(part).size) if part.size else False
        if iou(painted, inside) >= LEAST_IOU:
            break
    else:
        polygons = [_joined(rings, 0) for rings in pieces]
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


def _joined(rings: list[Pixels], tolerance: float) -> Points:
    """No format's polygon has holes, so each hangs on the outline by a slit without width."""
    outer, *holes = (_simplified(ring, tolerance) for ring in rings)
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
