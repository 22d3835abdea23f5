"""Choosing a video's best still: the sharpest of the frames where the tongue is fully out."""

from typing import NamedTuple

import numpy as np

from tongueseg.errors import MeasureError
from tongueseg.inference.segmentation import Segmentation
from tongueseg.measurement import colour, quality
from tongueseg.measurement.outline import tongue_in
from tongueseg.measurement.view import view_of
from tongueseg.video.reading import Frame

FULLY_OUT = 0.9  # of the largest area
STEP = 1.03  # areas closer than this compete directly, so that few frames are kept


class Still(NamedTuple):
    """A frame with a tongue. `area` is in pixels, and `sharpness` as `measure` gives it."""

    number: int
    frame: Frame
    result: Segmentation
    area: int
    sharpness: float


def still_of(number: int, frame: Frame, result: Segmentation) -> Still:
    """For a frame in which a tongue was found."""
    assert result.box
    area = int(np.count_nonzero(result.box_mask))
    try:
        view = view_of(result.photo, tongue_in(result.box_mask, result.box[:2]))
    except MeasureError:  # too small to have any detail
        return Still(number, frame, result, area, 0)
    lightness = colour.to_lab(colour.to_linear(view.pixels))[..., 0].copy()
    return Still(number, frame, result, area, quality.sharpness(lightness, view.mask))


class BestStill:
    """Keeps only the frames that may yet turn out best."""

    def __init__(self) -> None:
        self._by_size: dict[tuple[bool, int], Still] = {}

    def offer(self, still: Still) -> None:
        """Consider one more frame."""
        assert still.result.box
        x0, y0, x1, y1 = still.result.box
        width, height = still.result.size
        whole = min(x0, y0, width - x1, height - y1) > 0  # any such beats one that is cut off
        key = whole, int(np.log(still.area) / np.log(STEP))
        if key not in self._by_size or still.sharpness > self._by_size[key].sharpness:
            self._by_size[key] = still
        top = max(self._by_size)
        self._by_size = {
            key: kept
            for key, kept in self._by_size.items()
            if key[0] == top[0] and STEP ** (key[1] - top[1]) >= FULLY_OUT
        }

    @property
    def best(self) -> Still | None:
        """Of those offered so far."""
        return max(self._by_size.values(), key=lambda still: still.sharpness, default=None)
