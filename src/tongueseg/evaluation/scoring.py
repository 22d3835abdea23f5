"""Scores over a labelled set, and the comparison of two."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from tongueseg._utils.parallel import in_order
from tongueseg.datasets.sample import Sample
from tongueseg.evaluation.bootstrap import intervals
from tongueseg.evaluation.metrics import DISTANCES, METRICS, SURFACE_TOLERANCE, score
from tongueseg.geometry import Mask
from tongueseg.io.photo import Photo
from tongueseg.labels.annotation import Truth

Predictor = Callable[[Sample, Photo], Mask]  # called from several threads


class Scored(NamedTuple):
    """One photo's scores, by metric."""

    sample: Sample
    found: bool
    scores: dict[str, float]  # empty if the photo has no tongue

    @property
    def outcome(self) -> str:
        """One of found, missed, false_alarm and no_tongue."""
        if self.scores:
            return "found" if self.found else "missed"
        return "false_alarm" if self.found else "no_tongue"


@dataclass
class Evaluation:
    """The scores of all of a set's photos."""

    photos: list[Scored]

    @cached_property
    def tongues(self) -> list[Scored]:
        """The photos whose label has a tongue."""
        return [photo for photo in self.photos if photo.scores]

    def names(self, outcome: str) -> list[str]:
        """Of the photos with this outcome."""
        return [photo.sample.name for photo in self.photos if photo.outcome == outcome]

    def mean(self, metric: str) -> float | None:
        """Over the photos with a tongue, the missed ones among them."""
        return fmean(photo.scores[metric] for photo in self.tongues) if self.tongues else None

    @cached_property
    def intervals(self) -> dict[str, list[float] | None]:
        """Each mean's 95% interval. One patient's photos are drawn together."""
        if not self.tongues:
            return dict.fromkeys(METRICS)
        rows = [[photo.scores[metric] for metric in METRICS] for photo in self.tongues]
        return dict(zip(METRICS, intervals(rows, self.groups), strict=True))

    @property
    def groups(self) -> list[str]:
        """For each of `tongues`: its patient if that is known, or else a name of its own."""
        return [photo.sample.group or photo.sample.name for photo in self.tongues]

    def summary(self) -> dict[str, Any]:
        """Counts, means and intervals, ready for JSON."""
        missed, false_alarms = self.names("missed"), self.names("false_alarm")
        return {
            "count": len(self.photos),
            "with_tongue": len(self.tongues),
            "without_tongue": len(self.photos) - len(self.tongues),
            **{metric: self.mean(metric) for metric in METRICS},
            "intervals": self.intervals,
            "misses": len(missed),
            "false_alarms": len(false_alarms),
            "missed_files": missed,
            "false_alarm_files": false_alarms,
        }


def scored(sample: Sample, predicted: Mask, truth: Truth, tolerance: float) -> Scored:
    """One photo's scores. `tolerance` is surface Dice's, in pixels."""
    mask, ignored = truth
    found = bool((predicted if ignored is None else predicted & ~ignored).any())
    return Scored(sample, found, score(predicted, mask, ignored, tolerance) if mask.any() else {})


def score_all(samples: Iterable[Sample], predict: Predictor) -> Evaluation:
    """Score what `predict` gives for each sample."""

    def one(sample: Sample) -> Scored:
        photo = sample.open()
        return scored(sample, predict(sample, photo), sample.truth(photo), SURFACE_TOLERANCE)

    return Evaluation([photo for _, photo in in_order(one, samples)])


def compare(first: Evaluation, second: Evaluation) -> dict[str, dict[str, Any]]:
    """For each metric, the first's scores minus the second's, photo by photo."""
    gaps = Evaluation(
        [
            Scored(a.sample, True, {name: a.scores[name] - b.scores[name] for name in METRICS})
            for a, b in zip(first.tongues, second.tongues, strict=True)
        ]
    )
    comparison = {}
    for metric in METRICS:
        sign = -1 if metric in DISTANCES else 1
        gains = [sign * photo.scores[metric] for photo in gaps.tongues]
        low, high = sorted(sign * end for end in gaps.intervals[metric] or (0, 0))
        comparison[metric] = {
            "difference": gaps.mean(metric),
            "interval": gaps.intervals[metric],
            "better_on": sum(gain > 0 for gain in gains),
            "worse_on": sum(gain < 0 for gain in gains),
            "verdict": "better" if low > 0 else "worse" if high < 0 else "unclear",
        }
    return comparison
