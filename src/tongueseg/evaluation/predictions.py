"""What is being scored: a model, or answers made earlier by tongueseg or by any other tool."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tongueseg.errors import DataError
from tongueseg.geometry import Mask
from tongueseg.labels.answers import Answers, find_answers
from tongueseg.labels.sample import Sample, fitted
from tongueseg.photo import Photo
from tongueseg.segmenter import Segmenter


@dataclass(frozen=True)
class Contender:
    title: str
    segmenter: Segmenter | None = None
    answers: Answers = field(default_factory=dict)

    def __call__(self, sample: Sample, photo: Photo) -> Mask:
        if self.segmenter:
            return self.segmenter.segment(photo).mask
        return fitted(self.answers.get(sample.photo), photo).mask

    def unanswered(self, samples: Sequence[Sample]) -> list[str]:
        return [s.name for s in samples if not self.segmenter and s.photo not in self.answers]


def model_at(path: Path | None, accurate: bool = False) -> Contender:
    title = str(path or "the shipped model") + " with --accurate" * accurate
    return Contender(title, Segmenter(path, threads=1, accurate=accurate))


def predictions_at(path: Path, samples: Sequence[Sample], classes: Sequence[str]) -> Contender:
    answers = find_answers(path, samples, classes)
    if not answers and any(sample.label for sample in samples):
        raise DataError(f"{path} has no mask for any of the photos, such as {samples[0].photo}")
    return Contender(str(path), None, answers)
