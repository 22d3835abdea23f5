"""Following a tongue through video: one refine pass a frame, smoothed where nothing moves."""

import cv2
import numpy as np

from tongueseg.geometry import Box, Logits, Pixels, Rgb, frame_of
from tongueseg.inference.regions import MAX_LOGIT, Region, regions_in
from tongueseg.inference.search import Candidate, Search
from tongueseg.inference.segmentation import Segmentation
from tongueseg.inference.segmenter import Segmenter, shared_segmenter
from tongueseg.io.photo import Photo, PhotoSource, open_photo

MAX_DRIFT = 0.05  # of the window: how far the tongue's box may stray before the window follows
FULL_SEARCH_EVERY = 30  # frames; only a full search sees another tongue
CLASSIFY_EVERY, SAME_BOX_IOU = 4, 0.9
MOMENTUM = 0.9  # the earlier logits' weight where nothing moves
GRID = 64  # cells a side, in which change is judged
STILL, MOVING = 3.5, 6  # a change this many times the noise is still rest, or wholly motion
NOISE_RANGE = (0.15, 0.45)  # grey levels: more than this in most cells is motion too


class Tracker:
    """Finds the tongue in consecutive frames. Use one for each stream, from one thread."""

    def __init__(self, segmenter: Segmenter | None = None) -> None:
        self._segmenter = segmenter or shared_segmenter(None)
        self._spec = self._segmenter.model.spec
        self.reset()

    def reset(self) -> None:
        """Forget the earlier frames."""
        self._window: Box | None = None
        self._frame: Box | None = None
        self._past: tuple[Pixels, Logits] | None = None  # running means of the crop and its logits
        self._last_judged: Candidate | None = None
        self._frames_since_search = 0
        self._tongue_count = 0

    def track(self, frame: PhotoSource) -> Segmentation:
        """The result for the next frame: usually RGB uint8 (H, W, 3), or any photo `segment` takes.

        Its `tongue_count` is that of the last full search, which is at most 30 frames old.
        """
        photo = open_photo(frame)
        self._frames_since_search += 1
        if photo.frame != self._frame:
            self.reset()
        followed = self._follow(photo, self._window) if self._window else None
        if followed is None or self._frames_since_search >= FULL_SEARCH_EVERY:
            searched = self._segmenter.segment(photo)
            if not (followed and searched.box and searched.box.overlap(followed.region.box)):
                self.reset()
                followed = None
                if searched.box and self._spec.refine_size:
                    self._frame, self._window = photo.frame, self._around(searched.box, photo)
            self._frames_since_search, self._tongue_count = 0, searched.tongue_count
            if followed is None:
                return searched
        return Segmentation.of_region(photo, *followed, self._tongue_count)

    def _follow(self, photo: Photo, window: Box) -> Candidate | None:
        """The tongue near where it was; None if a full search is needed."""
        search = Search(self._segmenter.model, photo, self._segmenter.accurate)
        logits, crop, pixels = search.final_logits(window, self._spec.last_pass_shape(window.size))
        regions = regions_in(logits, crop)
        if not regions or not search.accepts(seen := self._judged(search, regions[0])):
            return None
        wanted, margin = self._around(seen.region.box, photo), self._spec.margin
        drift = (np.abs(np.subtract(wanted, window)) / np.tile(window.size, 2)).max()
        if drift > 0.75 * margin / (1 + 2 * margin):
            return None  # it may reach past the window
        regions = regions_in(self._smoothed(pixels, logits), crop)
        if drift > MAX_DRIFT:
            self._window, self._past = wanted, None
        return seen._replace(region=regions[0]) if regions else None

    def _judged(self, search: Search, region: Region) -> Candidate:
        """An outline that has hardly moved keeps the classifier's answer for a few frames."""
        last, is_due = self._last_judged, self._frames_since_search % CLASSIFY_EVERY == 0
        if last and not is_due and region.box.iou(last.region.box) >= SAME_BOX_IOU:
            return last._replace(region=region)
        self._last_judged = search.judge(region)
        return self._last_judged

    def _smoothed(self, pixels: Rgb, logits: Logits) -> Logits:
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
        cells = cv2.blur(cv2.resize(grey, (GRID, GRID), interpolation=cv2.INTER_AREA), (3, 3))
        logits = logits.clip(-2 * MAX_LOGIT, 2 * MAX_LOGIT)
        if self._past:
            # Against the running mean, not the last frame, so that slow motion adds up and shows.
            change = cv2.absdiff(cells, self._past[0])
            noise = np.clip(np.median(change), *NOISE_RANGE)
            moving = ((change / noise - STILL) / (MOVING - STILL)).clip(0, 1)
            moving = cv2.blur(cv2.dilate(moving, np.ones((17, 17), np.uint8)), (5, 5))
            kept = (MOMENTUM * (1 - moving)).astype(np.float32)
            cells = cells + kept * (self._past[0] - cells)
            logits += cv2.resize(kept, frame_of(logits).size) * (self._past[1] - logits)
        self._past = cells, logits
        return logits

    def _around(self, box: Box, photo: Photo) -> Box:
        window, frame = box.grown(self._spec.margin, photo.frame), photo.frame
        # Sides that can be halved twice are resampled several times as fast.
        across, down = (-length % 4 for length in window.size)
        return window._replace(x1=window.x1 + across, y1=window.y1 + down).clipped(frame)
