"""The search of one photo: propose boxes, outline each, and let the classifier decide.

Every threshold and size comes from the model's `ModelSpec`.
"""

from typing import NamedTuple, Protocol

import numpy as np

from tongueseg.geometry import Box, Logits, Rgb, Size, resample
from tongueseg.inference.model_spec import ModelSpec
from tongueseg.inference.regions import Region, regions_in
from tongueseg.io.photo import Photo


class Networks(Protocol):
    """What the search needs of a `Model`."""

    spec: ModelSpec

    def logits(self, pixels: Rgb) -> Logits: ...
    def tongue_probability(self, crop: Rgb) -> float: ...


class Candidate(NamedTuple):
    """An outline, with the classifier's probability that it is a tongue's."""

    region: Region
    probability: float


class Search:
    """Searches one photo. `accurate` ends with test-time augmentation of each tongue's outline."""

    def __init__(self, model: Networks, photo: Photo, accurate: bool = False) -> None:
        self._model, self._spec, self._photo, self._accurate = model, model.spec, photo, accurate
        self._has_outlined = False
        self.classified: dict[Box, float] = {}
        """The tongue probability of every box that the classifier has judged."""

    def find_tongues(self, near: Box | None = None) -> list[Candidate]:
        """The accepted outlines, largest first. With `near`, only those that overlap that box."""
        spec, frame = self._spec, self._photo.frame
        window = near.grown(3 * spec.margin, frame) if near else frame
        tongues = self._search(window, spec.locate_shape(window.size), near)
        # A tongue far from the camera may have been too small to see.
        if not tongues and (retry_size := spec.retry_size(window.size)):
            tongues = self._search(window, (retry_size, retry_size), near)
        if self._accurate:
            tongues = [self._polished(tongue) for tongue in tongues]
        return sorted(tongues, key=lambda tongue: tongue.region.area, reverse=True)

    def judge(self, region: Region) -> Candidate:
        """The outline, with the classifier's probability for its box."""
        return Candidate(region, self._classify(region.box))

    def accepts(self, candidate: Candidate) -> bool:
        """The verdict on one outline."""
        spec, (region, probability) = self._spec, candidate
        if min(region.box.size) < spec.min_side or region.confidence < spec.min_confidence:
            return False
        decisive = spec.decisive_confidence
        return probability >= spec.min_probability or (
            decisive is not None and region.confidence >= decisive
        )

    def final_logits(self, window: Box, size: Size) -> tuple[Logits, Box, Rgb]:
        """Logits for a window's last pass, the window as it was really cut, and its pixels.

        If `accurate`, they are the mean over finer scales and mirror images.
        """
        if not self._accurate:
            pixels, window = self._photo.view(window, size)
            return self._model.logits(pixels), window, pixels
        sizes = [(round(size[0] * s), round(size[1] * s)) for s in self._spec.accurate_scales]
        finest, window = self._photo.view(window, max(sizes))
        answers = []
        for pixels in (resample(finest, scaled) for scaled in sizes):
            mirrored = self._model.logits(pixels[:, ::-1].copy())[:, ::-1]
            answers.append(resample((self._model.logits(pixels) + mirrored) / 2, max(sizes)))
        return np.mean(answers, axis=0), window, finest

    def _search(self, window: Box, size: Size, near: Box | None) -> list[Candidate]:
        spec, tongues = self._spec, list[Candidate]()
        for proposal in self._propose(window, size, near):
            if _is_among(proposal, tongues):
                continue
            if not spec.refine_size:
                candidate: Candidate | None = self.judge(proposal)
            elif self._is_worth_outlining(proposal.box):
                candidate = self._outline(proposal.box, spec.refine_size)
            else:
                continue
            if candidate and self.accepts(candidate) and not _is_among(candidate.region, tongues):
                tongues.append(candidate)
        return tongues

    def _propose(self, window: Box, size: Size, near: Box | None) -> list[Region]:
        """Generously, strongest first. In a single pass, the proposals are the outlines."""
        spec, (logits, window) = self._spec, self._logits(window, size)
        threshold = min(spec.proposal_logit, float(logits.max()) - spec.peak_depth)
        regions = regions_in(logits, window, threshold if spec.refine_size else 0)
        regions = [region for region in regions if not near or region.box.overlap(near)]
        if len(regions) > 1:
            regions.sort(key=lambda region: region.peak, reverse=True)
        return regions[: spec.max_proposals]

    def _is_worth_outlining(self, box: Box) -> bool:
        """The strongest proposal always is. The classifier screens the others, which is cheaper."""
        if not self._has_outlined:
            self._has_outlined = True
            return True
        return self._passes_screening(self._classify(box))

    def _outline(self, box: Box, size: int) -> Candidate | None:
        """Refine a box until its outline lies whole in the crop, about where it was expected."""
        spec, frame, whole = self._spec, self._photo.frame, None
        for _ in range(spec.max_refine_passes):
            region = self._region_at(
                box, *self._logits(box.grown(spec.margin, frame), (size, size))
            )
            if region is None:
                break
            candidate = self.judge(region)
            if region.runs_out_of_view(frame):  # its outline is partly the crop's
                box = region.box.grown(spec.margin, frame)
            elif region.box.iou(box) < spec.settled_iou:
                whole, box = candidate, region.box
            else:
                return candidate
            if not self._passes_screening(candidate.probability):
                break
        return whole

    def _polished(self, tongue: Candidate) -> Candidate:
        spec, box, window = self._spec, tongue.region.box, tongue.region.window
        if spec.refine_size:
            window = box.grown(spec.margin, self._photo.frame)
        logits, window, _ = self.final_logits(window, spec.last_pass_shape(window.size))
        region = self._region_at(box, logits, window)
        if region is None or region.runs_out_of_view(self._photo.frame):
            return tongue
        return tongue._replace(region=region)

    def _passes_screening(self, probability: float) -> bool:
        return probability >= min(self._spec.screening_probability, self._spec.min_probability)

    def _classify(self, box: Box) -> float:
        if box not in self.classified:
            window = self._spec.classifier_window(box, self._photo.frame)
            crop, _ = self._photo.view(window, (self._spec.classifier_size,) * 2)
            self.classified[box] = self._model.tongue_probability(crop)
        return self.classified[box]

    def _logits(self, window: Box, size: Size) -> tuple[Logits, Box]:
        pixels, window = self._photo.view(window, size)
        return self._model.logits(pixels), window

    @staticmethod
    def _region_at(box: Box, logits: Logits, window: Box) -> Region | None:
        """The largest region that overlaps `box`."""
        return next((r for r in regions_in(logits, window) if r.box.overlap(box)), None)


def _is_among(region: Region, tongues: list[Candidate]) -> bool:
    return any(
        2 * region.box.overlap(other.box) > min(region.box.area, other.box.area)
        for other, _ in tongues
    )
