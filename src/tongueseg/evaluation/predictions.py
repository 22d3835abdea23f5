"""What is being scored: a model, or predictions made earlier by tongueseg or by any other tool."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tongueseg.datasets.matching import match_labels
from tongueseg.datasets.sample import Sample
from tongueseg.errors import DataError
from tongueseg.geometry import Mask
from tongueseg.inference.model_spec import MODEL_NAME
from tongueseg.inference.runtime import SHIPPED, SHIPPED_MODEL, ModelPath
from tongueseg.inference.segmenter import Segmenter
from tongueseg.io.photo import Photo
from tongueseg.labels.annotation import Annotation


@dataclass(frozen=True)
class Contender:
    """Gives a mask for each sample: from `segmenter` or, without one, from `predictions`."""

    title: str
    segmenter: Segmenter | None = None
    predictions: Mapping[Path, Annotation] = field(default_factory=dict)  # by photo

    def __call__(self, sample: Sample, photo: Photo) -> Mask:
        if self.segmenter:
            return self.segmenter.segment(photo).mask
        predicted = replace(sample, label=self.predictions.get(sample.photo), placement=None)
        return predicted.truth(photo).mask

    def unanswered(self, samples: Sequence[Sample]) -> list[str]:
        """The names of those that it has no prediction for."""
        return [s.name for s in samples if not self.segmenter and s.photo not in self.predictions]


def model_at(
    path: ModelPath, accurate: bool = False, min_probability: float | None = None
) -> Contender:
    """Takes `Segmenter`'s arguments."""
    segmenter = Segmenter(path, 1, accurate=accurate, min_probability=min_probability)
    title = "the shipped model" if segmenter.model.path == SHIPPED_MODEL else str(path)
    return Contender(f"{title} with --accurate" if accurate else title, segmenter)


def predictions_at(path: Path, samples: Sequence[Sample], classes: Sequence[str]) -> Contender:
    """Masks or labels in any format, or a results folder."""
    predictions = match_labels(path, samples, classes)
    if not predictions and any(sample.label for sample in samples):
        raise DataError(f"{path} has no mask for any of the photos, such as {samples[0].photo}")
    return Contender(str(path), None, predictions)


def contender_at(path: Path, samples: Sequence[Sample], classes: Sequence[str]) -> Contender:
    """A model or predictions, whichever is there."""
    is_file = path.suffix.lower() in (".onnx", ".safetensors")
    if is_file or path == Path(SHIPPED) or (path / MODEL_NAME).exists():
        return model_at(path)
    return predictions_at(path, samples, classes)
