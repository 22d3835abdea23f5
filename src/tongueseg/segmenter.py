"""Locate, refine, decide."""

import os
from functools import cache

from tongueseg.geometry import Box
from tongueseg.photo import Photo, PhotoSource, open_photo
from tongueseg.regions import Region, outlines
from tongueseg.runtime import AccurateModel, Model
from tongueseg.segmentation import Segmentation

CANDIDATE_LOGIT = -1.0  # lenient, as the second look rejects false finds
MAX_CANDIDATES = 6
MAX_LOOKS = 5
SETTLED_OVERLAP = 0.8
BEYOND_DOUBT = 0.975  # a less confident find must hold up in a wider view
WIDER_MARGINS = 3
WIDER_LENIENCE = 0.85  # of the least confidence, as the tongue is smaller there
MIN_SIDE = 16  # photo pixels


class Segmenter:
    """Finds the tongue in photos. One instance may be called from several threads.

    `model` is an exported `.onnx` file or a training run's folder; by default, the shipped model.
    `threads` is how many one call may use; by default, the usable cores, up to four.
    `device` is "cpu" or "cuda".
    `accurate` takes six looks in place of each one.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        device: str = "cpu",
        accurate: bool = False,
    ) -> None:
        self.model = (AccurateModel if accurate else Model)(model, threads, device)

    def segment(self, photo: PhotoSource | Photo) -> Segmentation:
        """Segment a path, an encoded file's bytes, a PIL image or an RGB uint8 array.

        Raises `PhotoError` if the photo cannot be read. A photo without a tongue is no error.
        """
        opened = open_photo(photo)
        width, height = self.model.spec.locate_shape(opened.frame.size)
        tongues, doubt = self._search(opened, (width, height))
        if not tongues and self.model.spec.refine_size and max(opened.frame.size) > width:
            # A tongue far from the camera may have been too small to see.
            tongues, second_doubt = self._search(opened, (2 * width, 2 * height))
            doubt = max(doubt, second_doubt)
        if not tongues:
            return Segmentation(opened, None, doubt, 0)
        largest = max(tongues, key=lambda tongue: tongue.area)
        return Segmentation(opened, largest, largest.confidence, len(tongues))

    def _search(self, photo: Photo, size: tuple[int, int]) -> tuple[list[Region], float]:
        """The tongues, and the highest confidence among the rejected candidates."""
        refine_size, least = self.model.spec.refine_size, self.model.spec.min_confidence
        candidates = self._look(photo, photo.frame, size, CANDIDATE_LOGIT if refine_size else 0)
        tongues: list[Region] = []
        doubt = 0.0
        for candidate in candidates[:MAX_CANDIDATES]:
            if _is_among(candidate, tongues):
                continue
            region = self._refine(photo, candidate.box, refine_size) if refine_size else candidate
            if region is None or min(region.box.size) < MIN_SIDE or _is_among(region, tongues):
                continue
            if region.confidence < least:
                doubt = max(doubt, region.confidence)
            elif (wider := self._in_context(photo, region, candidate)) < WIDER_LENIENCE * least:
                doubt = max(doubt, wider)
            else:
                tongues.append(region)
        return tongues, doubt

    def _in_context(self, photo: Photo, region: Region, located: Region) -> float:
        """The region's confidence in a wider view.

        Lips, petals and cups can fill a close crop as a tongue does, but seldom a wide one.
        """
        spec = self.model.spec
        if not spec.refine_size or region.confidence >= BEYOND_DOUBT:
            return region.confidence
        window = region.box.grown(WIDER_MARGINS * spec.margin, photo.frame)
        # Around a large tongue, the locate pass was that view already.
        if 3 * window.area > photo.frame.area and located.confidence >= spec.min_confidence:
            return located.confidence
        for seen in self._look(photo, window, (spec.refine_size, spec.refine_size), 0):
            if 2 * seen.box.overlap(region.box) > max(seen.box.area, region.box.area):
                return seen.confidence
        return 0

    def _refine(self, photo: Photo, box: Box, size: int) -> Region | None:
        """Look closely at a box, and again if the tongue turns out to lie differently."""
        margin, whole = self.model.spec.margin, None
        for _ in range(MAX_LOOKS):
            window = box.grown(margin, photo.frame)
            seen = [r for r in self._look(photo, window, (size, size), 0) if r.box.overlap(box)]
            if not seen:
                return None
            region = seen[0]
            if region.runs_out_of_view(photo.frame):  # its outline is partly the crop's
                box = region.box.grown(margin, photo.frame)
                continue
            whole, shared = region, region.box.overlap(box)
            if shared >= SETTLED_OVERLAP * (region.box.area + box.area - shared):
                break
            box = region.box
        return whole

    def _look(
        self, photo: Photo, window: Box, size: tuple[int, int], threshold: float
    ) -> list[Region]:
        pixels, window = photo.view(window, size)
        logits = self.model(pixels)
        return [Region(logits, outline, window) for outline in outlines(logits, threshold)]


def _is_among(region: Region, tongues: list[Region]) -> bool:
    return any(
        2 * region.box.overlap(tongue.box) > min(region.box.area, tongue.box.area)
        for tongue in tongues
    )


@cache
def shared_segmenter(threads: int | None = 1) -> Segmenter:
    """The shipped model, loaded once."""
    return Segmenter(threads=threads)


def segment(photo: PhotoSource) -> Segmentation:
    """`Segmenter.segment` with the shipped model, which is loaded once."""
    return shared_segmenter(None).segment(photo)
