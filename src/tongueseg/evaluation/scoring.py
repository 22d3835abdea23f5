"""Scores over a labelled set."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from tongueseg.evaluation.metrics import METRICS, score
from tongueseg.geometry import Mask, Pixels
from tongueseg.labels.dataset import Sample

Predictor = Callable[[Sample, Pixels], Mask]


@dataclass
class Evaluation:
    count: int = 0
    scores: dict[str, dict[str, float]] = field(default_factory=dict)  # by photo with a tongue
    missed: list[str] = field(default_factory=list)
    false_alarms: list[str] = field(default_factory=list)

    def mean(self, metric: str) -> float | None:
        """Over the photos with a tongue, the missed ones among them."""
        return fmean(photo[metric] for photo in self.scores.values()) if self.scores else None

    def summary(self) -> dict[str, Any]:
        return {
            "count": self.count,
            "with_tongue": len(self.scores),
            "without_tongue": self.count - len(self.scores),
            **{metric: self.mean(metric) for metric in METRICS},
            "misses": len(self.missed),
            "false_alarms": len(self.false_alarms),
            "missed_files": self.missed,
            "false_alarm_files": self.false_alarms,
        }


def evaluate(samples: Iterable[Sample], predict: Predictor) -> Evaluation:
    evaluation = Evaluation()
    for sample in samples:
        pixels, truth = sample.read()
        predicted = predict(sample, pixels)
        evaluation.count += 1
        if truth.any():
            evaluation.scores[sample.name] = score(predicted, truth)
            if not predicted.any():
                evaluation.missed.append(sample.name)
        elif predicted.any():
            evaluation.false_alarms.append(sample.name)
    return evaluation
