"""From a checkpoint to one ONNX file that describes itself."""

import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from tongueseg.errors import ModelError
from tongueseg.files import replacing
from tongueseg.model_spec import INPUT_NAME, METADATA_KEY, ModelSpec
from tongueseg.nn.preprocessing import normalise
from tongueseg.photo import Photo
from tongueseg.runtime import Model
from tongueseg.training.checkpoint import Checkpoint
from tongueseg.training.quantising import quantise

Opener = Callable[[], Photo]

OPSET = 18
CHECKED_PHOTOS = 16
INT8_PHOTOS = 96  # half to calibrate on, half to check on
TOLERANCE = 1e-3  # of any pixel's probability
# Where they unpool, rounding decides which of two equal maxima is remembered, so only a photo's
# mean can be held to a bound.
UNPOOLING, MEAN_TOLERANCE = ("segnet", "enet"), 2e-4


class Checked(NamedTuple):
    difference: float  # from PyTorch's probabilities, on the photo where it is largest
    int8_agreement: float | None


class _FromPixels(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, photo: Tensor) -> Tensor:
        logits: Tensor = self.network(normalise(photo))
        return logits


def export(
    checkpoint: Checkpoint, path: Path, photos: Sequence[Opener], int8: bool = False
) -> Checked:
    """Write the model, provided that it agrees with PyTorch on a spread of `photos`."""
    if not photos:
        raise ModelError("there are no photos to check the exported model on")
    network = checkpoint.network().eval()
    with replacing(path) as part:
        part.write_bytes(to_onnx(network, checkpoint.recipe.model_spec))
        gaps = [*_gaps(network, Model(part, None, "cpu"), _spread(photos, CHECKED_PHOTOS))]
        largest, mean = np.max(gaps, axis=0).tolist()
        unpools = checkpoint.recipe.network in UNPOOLING
        if not (mean <= MEAN_TOLERANCE if unpools else largest <= TOLERANCE):
            raise ModelError(f"the exported model differs from PyTorch by up to {largest:.3g}")
        return Checked(mean, quantise(part, _spread(photos, INT8_PHOTOS)) if int8 else None)


def _spread(photos: Sequence[Opener], count: int) -> list[Opener]:
    return [photos[n] for n in np.unique(np.linspace(0, len(photos) - 1, count).astype(int))]


def to_onnx(network: nn.Module, spec: ModelSpec) -> bytes:
    """The file's content: a graph for photos of any size, with `spec` in its metadata."""
    example = torch.zeros(1, 200, 250, 3, dtype=torch.uint8)
    sides = {1: torch.export.Dim.DYNAMIC, 2: torch.export.Dim.DYNAMIC}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # the exporter's notes on its own internals
        program = torch.onnx.export(
            _FromPixels(network).eval(),
            (example,),
            input_names=[INPUT_NAME],
            output_names=["logits"],
            dynamic_shapes=(sides,),
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        part.ClearField("metadata_props")  # stack traces, with this machine's paths
    onnx.helper.set_model_props(model, {METADATA_KEY: spec.to_json()})
    return bytes(model.SerializeToString())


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
            gaps = (torch.tensor(model(pixels)).sigmoid() - expected).abs()
            yield [gaps.max().item(), gaps.mean().item()]
