"""From a checkpoint to one ONNX file that describes itself."""

import logging
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from tongueseg.errors import ModelError
from tongueseg.files import replacing
from tongueseg.geometry import frame_of, resample
from tongueseg.model_spec import INPUT_NAME, METADATA_KEY, ModelSpec
from tongueseg.nn.preprocessing import normalise
from tongueseg.photo import Photo
from tongueseg.runtime import Model
from tongueseg.training.checkpoint import Checkpoint

Opener = Callable[[], Photo]

OPSET = 18
CHECKED_PHOTOS = 16
# Of the probabilities, as a mean over a photo: single pixels may differ in SegNet and ENet,
# where rounding decides which of two equal maxima is remembered.
TOLERANCE = 2e-4


class _FromPixels(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, photo: Tensor) -> Tensor:
        logits: Tensor = self.network(normalise(photo))
        return logits


def export(checkpoint: Checkpoint, path: Path, photos: Sequence[Opener]) -> float:
    """Write the model, provided that it agrees with PyTorch on a spread of `photos`.

    Returns the mean difference between their probabilities, on the photo where it is largest.
    """
    if not photos:
        raise ModelError("there are no photos to check the exported model on")
    network = checkpoint.network().eval()
    spread = photos[:: max(len(photos) // CHECKED_PHOTOS, 1)][:CHECKED_PHOTOS]
    with replacing(path) as part:
        part.write_bytes(to_onnx(network, checkpoint.recipe.model_spec))
        difference = _largest_difference(network, Model(part, None, "cpu"), spread)
        if not difference <= TOLERANCE:
            raise ModelError(f"the exported model differs from PyTorch by {difference:.3g}")
    return difference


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
def _largest_difference(network: nn.Module, model: Model, photos: Sequence[Opener]) -> float:
    differences = []
    for photo in (opener().pixels for opener in photos):
        sizes = [model.spec.locate_shape(frame_of(photo).size)]
        if model.spec.refine_size:
            sizes.append((model.spec.refine_size,) * 2)
        for size in sizes:
            pixels = resample(photo, size)
            expected = network(normalise(torch.tensor(pixels[None])))[0, 0].sigmoid()
            differences.append((torch.tensor(model(pixels)).sigmoid() - expected).abs().mean())
    return float(np.max(differences))
