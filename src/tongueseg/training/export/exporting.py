"""From a checkpoint to one ONNX file that describes itself."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from tongueseg._utils.files import replacing
from tongueseg.errors import ModelError, SettingError
from tongueseg.inference.runtime import Model
from tongueseg.io.photo import Photo, open_photo
from tongueseg.io.photo.finding import find_photos
from tongueseg.nn.preprocessing import normalise
from tongueseg.training.checkpoint import Checkpoint
from tongueseg.training.export.graphs import graphs_of, packed
from tongueseg.training.export.quantising import quantise

Opener = Callable[[], Photo]

CHECKED_PHOTOS = 16
INT8_PHOTOS = 192  # half to calibrate on, half to check on
TOLERANCE = 1e-3  # of any pixel's probability
# Where they unpool, rounding decides which of two equal maxima is remembered, so only a photo's
# mean can be held to a bound.
UNPOOLING, MEAN_TOLERANCE = ("segnet", "enet"), 2e-4


class Checked(NamedTuple):
    """How closely an exported model follows its checkpoint."""

    difference: float  # from PyTorch's probabilities, on the photo where it is largest
    int8_agreement: float | None  # IoU with the float model's masks

    def describe(self, path: Path) -> str:
        """A line for the user."""
        if self.int8_agreement is None:
            finding = f"probabilities differ from PyTorch's by {self.difference:.1g} a pixel"
        else:
            finding = f"int8 masks agree with the float ones to IoU {self.int8_agreement:.4f}"
        return f"Wrote {path}. Its {finding}."


def export_named(name: str, path: Path, photos: Path, int8: bool, trainable: bool) -> Checked:
    """Export a checkpoint, a run or "shipped". If `trainable`, its weights go beside the model."""
    weights = path.with_suffix(".safetensors")
    if path.suffix.lower() != ".onnx":
        raise SettingError(f"the name of the --output must end in .onnx, not {path.suffix!r}")
    if trainable and weights.exists():
        raise SettingError(f"{weights} exists, and may be a checkpoint: move it first")
    checkpoint = Checkpoint.named(name)
    if trainable:
        checkpoint = checkpoint.for_shipping()  # so that both files hold the same numbers
    openers = [partial(open_photo, photo.path) for photo in find_photos(photos)]
    checked = export(checkpoint, path, openers, int8)
    if trainable:
        checkpoint.save(weights)
    return checked


def export(
    checkpoint: Checkpoint, path: Path, photos: Sequence[Opener], int8: bool = False
) -> Checked:
    """Write the model, provided that it agrees with PyTorch on a spread of `photos`."""
    if not photos:
        raise ModelError("there are no photos to check the exported model on")
    network, graphs = checkpoint.network().eval(), graphs_of(checkpoint)
    with replacing(path) as part:
        part.write_bytes(packed(*graphs, checkpoint.model_spec))
        model, checked = Model(part, None, "cpu"), _spread(photos, CHECKED_PHOTOS)
        largest, mean = np.max([*_gaps(network, model, checked)], axis=0).tolist()
        unpools = checkpoint.recipe.network in UNPOOLING
        if not (mean <= MEAN_TOLERANCE if unpools else largest <= TOLERANCE):
            raise ModelError(f"the exported model differs from PyTorch by up to {largest:.3g}")
        if checkpoint.classifier:
            _check_classifier(checkpoint.classifier_network().eval(), model, checked)
        if not int8:
            return Checked(mean, None)
        calibration = _spread(photos, INT8_PHOTOS)
        return Checked(mean, quantise(part, graphs, checkpoint.model_spec, calibration))


def _spread(photos: Sequence[Opener], count: int) -> list[Opener]:
    return [photos[n] for n in np.unique(np.linspace(0, len(photos) - 1, count).astype(int))]


@torch.no_grad()
def _check_classifier(classifier: nn.Module, model: Model, photos: Sequence[Opener]) -> None:
    for photo in (opener() for opener in photos):
        crop, _ = photo.view(photo.frame, (model.spec.classifier_size,) * 2)
        expected = classifier(normalise(torch.tensor(crop[None]))).sigmoid().item()
        if not (gap := abs(model.tongue_probability(crop) - expected)) <= TOLERANCE:
            raise ModelError(f"the exported classifier differs from PyTorch by {gap:.3g}")


@torch.no_grad()
def _gaps(network: nn.Module, model: Model, photos: Sequence[Opener]) -> Iterator[list[float]]:
    """The largest and the mean difference in probability, for each view of each photo."""
    for photo in (opener() for opener in photos):
        sizes = [model.spec.locate_shape(photo.frame.size)]
        if model.spec.refine_size:
            sizes.append((model.spec.refine_size,) * 2)
        for size in sizes:
            pixels, _ = photo.view(photo.frame, size)
            expected = network(normalise(torch.tensor(pixels[None])))[0, 0].sigmoid()
            gaps = (torch.tensor(model.logits(pixels)).sigmoid() - expected).abs()
            yield [gaps.max().item(), gaps.mean().item()]
