"""One look a frame, where the tongue last was, steadied where the picture stands still."""

import cv2
import numpy as np

from tongueseg.geometry import Box, Logits, Pixels, frame_of
from tongueseg.photo import Photo, PhotoSource, open_photo
from tongueseg.regions import SURE, Region, outlines
from tongueseg.segmentation import Segmentation
from tongueseg.segmenter import Segmenter, shared_segmenter

DRIFT = 0.05  # of the window: how far the tongue's box may stray before the window follows
RECHECK = 30  # frames between full searches, which alone can reject a look-alike
MEMORY = 0.9  # the old answer's weight where nothing moves
GRID = 64  # cells a side, in which change is judged
QUIET, LOUD = 3.5, 6  # a change this many times the noise is still rest, or wholly motion
NOISE_RANGE = (0.15, 0.45)  # grey levels: more than this in most cells is motion too


class Tracker:
    """Finds the tongue in consecutive frames. Use one for each stream, from one thread."""

    def __init__(self, segmenter: Segmenter | None = None) -> None:
        self._segmenter = segmenter or shared_segmenter(None)
        self.reset()

    def reset(self) -> None:
        """Forget the earlier frames."""
        self._window: Box | None = None
        self._frame: Box | None = None
        self._past: tuple[Pixels, Logits] | None = None  # running means of the view and the answer
        self._age = 0

    def track(self, frame: PhotoSource) -> Segmentation:
        """Takes what `segment` takes, and gives what it gives."""
        photo = open_photo(frame)
        self._age += 1
        if photo.frame != self._frame:
            self.reset()
        region = self._follow(photo) if self._window else None
        if region is None or self._age >= RECHECK:
            found, self._age = self._segmenter.segment(photo), 0
            if region is None or not (found.box and found.box.overlap(region.box)):
                self.reset()
                if found.box and self._segmenter.model.spec.refine_size:
                    self._frame, self._window = photo.frame, self._around(found.box, photo)
                return found
        return Segmentation(photo, region, region.confidence, 1)

    def _follow(self, photo: Photo) -> Region | None:
        """The tongue near where it was; None if a full search is needed."""
        model = self._segmenter.model
        assert self._window and model.spec.refine_size
        pixels, window = photo.view(self._window, (model.spec.refine_size,) * 2)
        logits = model(pixels)
        seen = _largest(logits, window)
        if seen is None or seen.confidence < model.spec.min_confidence:
            return None
        wanted = self._around(seen.box, photo)
        strayed = (np.abs(np.subtract(wanted, self._window)) / np.tile(window.size, 2)).max()
        if strayed > 0.75 * model.spec.margin / (1 + 2 * model.spec.margin):
            return None  # it may reach past the window
        region = _largest(self._steadied(pixels, logits), window)
        if strayed > DRIFT:
            self._window, self._past = wanted, None
        return region

    def _steadied(self, pixels: Pixels, logits: Logits) -> Logits:
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
        view = cv2.blur(cv2.resize(grey, (GRID, GRID), interpolation=cv2.INTER_AREA), (3, 3))
        logits = logits.clip(-2 * SURE, 2 * SURE)
        if self._past:
            # Against the running mean, not the last frame, so that slow motion adds up and shows.
            change = cv2.absdiff(view, self._past[0])
            noise = np.clip(np.median(change), *NOISE_RANGE)
            moving = ((change / noise - QUIET) / (LOUD - QUIET)).clip(0, 1)
            moving = cv2.blur(cv2.dilate(moving, np.ones((17, 17), np.uint8)), (5, 5))
            kept = (MEMORY * (1 - moving)).astype(np.float32)
            view = view + kept * (self._past[0] - view)
            logits += cv2.resize(kept, frame_of(logits).size) * (self._past[1] - logits)
        self._past = view, logits
        return logits

    def _around(self, box: Box, photo: Photo) -> Box:
        return box.grown(self._segmenter.model.spec.margin, photo.frame)


def _largest(logits: Logits, window: Box) -> Region | None:
    found = outlines(logits)
    return Region(logits, found[0], window) if found else None
