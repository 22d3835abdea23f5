"""What is being scored: a model, or predictions made earlier by tongueseg or by any other tool."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tongueseg.datasets.matching import match_labels
from tongueseg.datasets.sample import Sample
from tongueseg.errors import DataError, SettingError
from tongueseg.evaluation.plain_graph import PlainGraph
from tongueseg.geometry import Mask
from tongueseg.inference.model_spec import METADATA_KEY, MODEL_NAME
from tongueseg.inference.runtime import (
    PROVIDERS,
    SHIPPED,
    SHIPPED_MODEL,
    ModelPath,
    model_file,
    open_session,
)
from tongueseg.inference.segmenter import Segmenter
from tongueseg.io.photo import Photo
from tongueseg.labels.annotation import Annotation
from tongueseg.labels.fitting import WrongSizeError, place, stretched


@dataclass(frozen=True)
class Contender:
    """Gives a mask for each sample: from `model` or, without one, from `predictions`."""

    title: str
    model: Callable[[Photo], Mask] | None = None
    predictions: Mapping[Path, Annotation] = field(default_factory=dict)  # by photo
    resize: bool = False

    def __call__(self, sample: Sample, photo: Photo) -> Mask:
        if self.model:
            return self.model(photo)
        if not (label := self.predictions.get(sample.photo)):
            return np.zeros(photo.frame.size[::-1], bool)
        try:
            return place(label, photo.frame.size, photo.orientation).truth.mask
        except WrongSizeError as error:
            if self.resize:
                return stretched(label, photo.frame.size, photo.orientation)
            raise DataError(f"{error}. If it shows the whole photo, give --resize") from None

    def unanswered(self, samples: Sequence[Sample]) -> list[str]:
        """The names of those that it has no prediction for."""
        return [s.name for s in samples if not self.model and s.photo not in self.predictions]


def model_at(
    path: ModelPath, accurate: bool = False, min_probability: float | None = None
) -> Contender:
    """Takes `Segmenter`'s arguments. The file may be a `PlainGraph` too."""
    if (file := model_file(path)) != SHIPPED_MODEL:
        session = open_session(file, 1, PROVIDERS["cpu"])
        if METADATA_KEY not in session.get_modelmeta().custom_metadata_map:
            if accurate or min_probability is not None:
                raise SettingError(f"{path} is run as it is, so the search's options do not apply")
            return Contender(str(path), PlainGraph(session, file))
    segmenter = Segmenter(path, 1, accurate=accurate, min_probability=min_probability)
    title = "the shipped model" if file == SHIPPED_MODEL else str(path)
    title += " with --accurate" if accurate else ""
    return Contender(title, lambda photo: segmenter.segment(photo).mask)


def predictions_at(
    path: Path, samples: Sequence[Sample], classes: Sequence[str], resize: bool
) -> Contender:
    """Masks or labels in any format, or a results folder."""
    predictions = match_labels(path, samples, classes)
    if not predictions and any(sample.label for sample in samples):
        raise DataError(f"{path} has no mask for any of the photos, such as {samples[0].photo}")
    return Contender(str(path), None, predictions, resize)


def contender_at(
    path: Path, samples: Sequence[Sample], classes: Sequence[str], resize: bool
) -> Contender:
    """A model or predictions, whichever is there."""
    is_file = path.suffix.lower() in (".onnx", ".safetensors")
    if is_file or path == Path(SHIPPED) or (path / MODEL_NAME).exists():
        return model_at(path)
    return predictions_at(path, samples, classes, resize)
