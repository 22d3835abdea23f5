"""What the review page's tools do to an outline. Points are in pixels of the upright photo."""

from collections.abc import Sequence

import cv2
import numpy as np

from tongueseg.geometry import Box, Pixels, Points, Size, outer_contours
from tongueseg.results.outline import Outline

CRUMB = 0.02  # of the largest piece: a brush that cuts off less than this removes it


def lines_of(outline: Outline) -> list[Points]:
    """Every corner of its edges, its holes' too: `drawn` makes exactly the same pixels of them."""
    if not outline.box:
        return []
    inside, corner = outline.box_mask().view(np.uint8), outline.box[:2]
    found, _ = cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=corner)
    return [contour[:, 0] for contour in sorted(found, key=cv2.contourArea, reverse=True)]


def drawn(lines: Sequence[Points], size: Size) -> Outline:
    """What closed lines enclose. One inside another is a hole."""
    polygons = [_whole(line, size) for line in lines if len(line)]
    return Outline.of(cv2.fillPoly(np.zeros(size[::-1], np.uint8), polygons, (1,)).view(bool))


def brushed(outline: Outline, stroke: Points, radius: float, size: Size) -> Outline:
    """A stroke that begins on the tongue pushes its edge out; one from outside pushes it in."""
    mask, path = outline.mask(size).view(np.uint8), _whole(stroke, size)
    x, y = path[0].clip(0, np.subtract(size, 1))
    adds = bool(mask[y, x]) or not outline.box
    width = int(np.clip(round(2 * radius), 1, max(size)))
    cv2.polylines(mask, [np.vstack([path[:1], path])], False, (int(adds),), width)
    return Outline.of(_without_crumbs(mask).view(bool))


def box_between(corners: Points) -> Box:
    """From two opposite corners, in any order."""
    return Box(*np.rint([*corners.min(axis=0), *corners.max(axis=0)]).astype(int).tolist())


def _whole(points: Points, size: Size) -> Points:
    reach = max(size)  # filling takes time by an outline's length, however little of it shows
    return np.asarray(np.rint(points).clip(-reach, 2 * reach).astype(np.int32))


def _without_crumbs(mask: Pixels) -> Pixels:
    pieces = outer_contours(mask)
    crumbs = [p for p in pieces[1:] if cv2.contourArea(p) < CRUMB * cv2.contourArea(pieces[0])]
    return cv2.drawContours(mask, crumbs, -1, (0,), cv2.FILLED)
