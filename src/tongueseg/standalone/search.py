"""`inference.search`, as a graph. A test keeps the two in step."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tongueseg.inference.model_spec import MAX_ASPECT, ModelSpec
from tongueseg.inference.regions import MAX_LOGIT
from tongueseg.standalone import geometry
from tongueseg.standalone.geometry import OUTWARDS, TWICE, area_of, clipped, frame_of, size_of
from tongueseg.standalone.graph import BYTE, FLOAT, INDEX, INT32, Value

Network = Callable[[Value], Value]
NOWHERE = -1e4  # a logit
SMOOTHING = 5  # network pixels


class Candidate(NamedTuple):
    """An outline, with the classifier's probability. Without one, all are zero."""

    logits: Value  # (h, w), of the window
    region: Value  # likewise: 1 within the outline
    window: Value
    box: Value
    probability: Value


class SearchGraph:
    """Writes the search of `photo`, uint8 RGB (1, H, W, 3), into its graph."""

    def __init__(self, photo: Value, spec: ModelSpec, segment: Network, classify: Network) -> None:
        self._photo, self._graph, self._spec = photo, photo.graph, spec
        self._segment, self._classifier = segment, classify
        self._frame = frame_of(photo, rows_axis=1)
        self._nothing = Candidate(*map(self._graph.value, ([[0]], [[0]], [0] * 4, [0] * 4, 0)))

    def outputs(self) -> dict[str, Value]:
        """Whether a tongue was found; and its confidence, box and mask, or zeros."""
        graph, sides = self._graph, size_of(self._frame)[[1, 0]].to(INDEX)
        retry_size = self._retry_size()

        def search(turn: Value, *_state: Value) -> tuple[Value, ...]:
            best = self._search((turn > 0).where(retry_size, self._locate_shape()), ~(turn > 0))
            return ~_exists(best) & (retry_size[0] > 0), *best

        best = Candidate(*graph.loop(2, True, self._nothing, search))
        empty = np.zeros((0, 0), np.uint8)
        confidence, box, mask = graph.branch(
            _exists(best), lambda: self._traced(best), lambda: (0, [0] * 4, empty)
        )
        before = best.window[[1, 0]].to(INDEX)
        pads = graph.op("Concat", before, sides - before - mask.op("Shape"), axis=0)
        return {
            "found": _exists(best),
            "confidence": confidence,
            "box": box.to(INT32),
            "mask": mask.op("Pad", pads),
        }

    def _locate_shape(self) -> Value:
        spec, size = self._spec, size_of(self._frame)
        if spec.refine_size:
            return self._graph.value([spec.locate_size] * 2)
        return ((size / size.reduced("Min")).op("Min", MAX_ASPECT) * spec.locate_size).op("Round")

    def _retry_size(self) -> Value:
        """Zeros if the photo is too small for a second search."""
        spec = self._spec
        scales = spec.retry_scales if spec.refine_size else ()
        sizes = self._graph.value([0, *(round(scale * spec.locate_size) for scale in scales)])
        return (size_of(self._frame).reduced("Max") >= sizes).where(sizes, 0).reduced("Max") * [
            1,
            1,
        ]

    def _search(self, size: Value, is_first: Value) -> Candidate:
        """The largest tongue among the proposals, strongest first."""
        spec, logits = self._spec, self._logits(self._frame, size)
        threshold = (logits.reduced("Max") - spec.peak_depth).op("Min", spec.proposal_logit)
        threshold = threshold if spec.refine_size else self._graph.value(0)
        above = (logits > threshold).to(FLOAT)

        def propose(turn: Value, cells: Value, *state: Value) -> tuple[Value, ...]:
            best = Candidate(*state)
            taken = _strongest(cells, (cells > threshold).to(FLOAT))
            proposal = self._placed(logits, geometry.fine(taken, logits) * above, self._frame)
            is_new = ~_coincide(proposal.box, best.box)
            if spec.refine_size:
                candidate = self._outline(proposal.box, is_new, is_first & ~(turn > 0))
            else:
                candidate = proposal._replace(probability=self._classify(proposal.box))
            is_better = self._accepts(candidate) & ~_coincide(candidate.box, best.box)
            is_better &= _area(candidate) > _area(best)
            cells = (taken > 0).where(NOWHERE, cells)
            kept = self._graph.branch(is_better, lambda: candidate, lambda: best)
            return cells.reduced("Max") > threshold, cells, *kept

        state = [geometry.coarse(logits), *self._nothing]
        begin = logits.reduced("Max") > threshold
        return Candidate(*self._graph.loop(spec.max_proposals, begin, state, propose)[1:])

    def _outline(self, box: Value, is_new: Value, is_strongest: Value) -> Candidate:
        """Refine a box until its outline lies whole in the crop, about where it was expected.

        For all but the strongest proposal, a first turn only screens the box. That way the file
        holds the classifier once.
        """
        spec, graph, frame = self._spec, self._graph, self._frame
        screening = min(spec.screening_probability, spec.min_probability)

        def refine(turn: Value, box: Value, *whole: Value) -> list[Value]:
            only_screens = ~is_strongest & ~(turn > 0)
            unrefined = self._nothing._replace(box=box)
            found = Candidate(
                *graph.branch(only_screens, lambda: unrefined, lambda: self._refined(box))
            )
            (probability,) = graph.branch(
                _exists(found), lambda: [self._classify(found.box)], lambda: [0]
            )
            at_edge = found.box.op("Equal", found.window) & ~found.window.op("Equal", frame)
            runs_out = (at_edge.to(FLOAT).reduced("Max") > 0) & ~only_screens
            is_unsettled = only_screens | runs_out | ~(_iou(found.box, box) >= spec.settled_iou)
            is_whole = _exists(found) & ~only_screens & ~runs_out
            return [
                _exists(found) & is_unsettled & (probability >= screening),
                runs_out.where(geometry.grown(found.box, spec.margin, frame), found.box),
                *graph.branch(
                    is_whole, lambda: found._replace(probability=probability), lambda: whole
                ),
            ]

        turns = (~is_strongest).to(FLOAT) + spec.max_refine_passes
        return Candidate(*graph.loop(turns, is_new, [box, *self._nothing], refine)[1:])

    def _refined(self, box: Value) -> list[Value]:
        """The strongest region that overlaps the box, in a close view of it."""
        window = geometry.grown(box, self._spec.margin, self._frame)
        logits = self._logits(window, [self._spec.refine_size] * 2)
        cells = geometry.coarse(logits)
        expected = _only_within(cells, geometry.moved_into(box, window, frame_of(cells)))

        def region() -> Candidate:
            taken = geometry.fine(_strongest(expected, (cells > 0).to(FLOAT)), logits)
            return self._placed(logits, taken * (logits > 0).to(FLOAT), window)

        return self._graph.branch(expected.reduced("Max") > 0, region, lambda: self._nothing)

    def _accepts(self, candidate: Candidate) -> Value:
        spec, confidence = self._spec, _confidence(candidate.logits, candidate.region)
        is_tongue = candidate.probability >= spec.min_probability
        if spec.decisive_confidence is not None:
            is_tongue |= confidence >= spec.decisive_confidence
        is_large = size_of(candidate.box).reduced("Min") >= spec.min_side
        return is_tongue & is_large & (confidence >= spec.min_confidence)

    def _classify(self, box: Value) -> Value:
        spec, size = self._spec, size_of(box)
        side = size.reduced("Max")
        corner = box[[0, 1]] - ((side - size) / 2).op("Floor")
        square = corner[TWICE] + side * [0, 0, 1, 1]
        window = geometry.grown(square, spec.classifier_margin, self._frame)
        crop = geometry.view(self._photo, window, [spec.classifier_size] * 2)
        return self._classifier(crop).reduced("Max").op("Sigmoid")

    def _logits(self, window: Value, size: object) -> Value:
        pixels = geometry.view(self._photo, window, size)
        return self._segment(pixels).op("Squeeze", np.array([0, 1]))

    def _placed(self, logits: Value, region: Value, window: Value) -> Candidate:
        box = geometry.moved_into(geometry.box_around(region), frame_of(region), window)
        return Candidate(logits, region, window, box, self._nothing.probability)

    def _traced(self, tongue: Candidate) -> tuple[Value, Value, Value]:
        """The confidence, the box, and the mask within the window."""
        region = geometry.without_holes(tongue.region)
        depth = tongue.logits.op("Abs").op("Min", MAX_LOGIT) * (region * 2 - 1)
        field = geometry.pooled(
            depth, "AveragePool", kernel_shape=[SMOOTHING] * 2, pads=[SMOOTHING // 2] * 4
        )
        field = geometry.resized(field, size_of(tongue.window)[[1, 0]], rank=2)
        inside = (field > (field.reduced("Max") - 1e-3).op("Min", 0)).to(FLOAT)
        box = geometry.box_around(inside) + tongue.window[TWICE]
        return _confidence(tongue.logits, region), box, (inside * 255).to(BYTE)


def _strongest(cells: Value, allowed: Value) -> Value:
    """The region of `allowed` that holds the highest of `cells`."""
    return geometry.flooded((cells >= cells.reduced("Max")).to(FLOAT), allowed)


def _only_within(cells: Value, box: Value) -> Value:
    pads = ((frame_of(cells) - box) * OUTWARDS)[[1, 0, 3, 2]].to(INDEX)
    return geometry.cut(cells, box).op("Pad", pads, NOWHERE)


def _confidence(logits: Value, region: Value) -> Value:
    probabilities = logits.op("Sigmoid")
    overlap = (probabilities * region).reduced("Sum")
    return overlap / (region.reduced("Sum") + probabilities.reduced("Sum") - overlap)


def _exists(candidate: Candidate) -> Value:
    return area_of(candidate.box) > 0


def _area(candidate: Candidate) -> Value:
    return candidate.region.reduced("Mean") * area_of(candidate.window)


def _iou(first: Value, second: Value) -> Value:
    shared = area_of(clipped(first, second))
    return shared / (area_of(first) + area_of(second) - shared).op("Max", 1)


def _coincide(first: Value, second: Value) -> Value:
    return area_of(clipped(first, second)) * 2 > area_of(first).op("Min", area_of(second))
