"""Choosing a video's best still: the sharpest of the frames where the tongue is fully out."""

from typing import NamedTuple

import cv2
import numpy as np

from tongueseg.geometry import resample
from tongueseg.segmentation import Segmentation
from tongueseg.video.reading import Frame

FULLY_OUT = 0.9  # of the largest area
STEP = 1.03  # areas closer than this compete directly, so that few frames are kept
SIDE = 192


class Still(NamedTuple):
    number: int
    frame: Frame
    result: Segmentation
    area: int
    sharpness: float


def still_of(number: int, frame: Frame, result: Segmentation) -> Still:
    """Sharpness is the mean strength of fine detail in the tongue's box, over its brightness."""
    assert result.box
    crop = resample(frame.pixels[result.box.slices], (SIDE, SIDE))
    grey = cv2.GaussianBlur(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY).astype(np.float32), (5, 5), 1)
    sharpness = 100 * np.abs(cv2.Laplacian(grey, cv2.CV_32F)).mean() / (grey.mean() + 10)
    area = int(np.count_nonzero(result.mask[result.box.slices]))
    return Still(number, frame, result, area, float(sharpness))


class BestStill:
    def __init__(self) -> None:
        self._by_size: dict[tuple[bool, int], Still] = {}

    def offer(self, still: Still) -> None:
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
        return max(self._by_size.values(), key=lambda still: still.sharpness, default=None)
