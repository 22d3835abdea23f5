"""From a checkpoint to one ONNX file that describes itself."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from tongueseg.errors import ModelError
from tongueseg.files import replacing
from tongueseg.geometry import resample
from tongueseg.model_spec import INPUT_NAME, METADATA_KEY, ModelSpec
from tongueseg.nn.preprocessing import normalise
from tongueseg.photo import read_photo
from tongueseg.runtime import Model
from tongueseg.training.checkpoint import Checkpoint

OPSET = 18
CHECKED_PHOTOS = 16
TOLERANCE = 0.002  # in probability, at any pixel


class _FromPixels(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, photo: Tensor) -> Tensor:
        logits: Tensor = self.network(normalise(photo))
        return logits


def export(checkpoint: Checkpoint, path: Path, photos: Sequence[Path]) -> float:
    """Write the model, provided that it agrees with PyTorch on a spread of `photos`.

    Returns the largest difference between their probabilities.
    """
    if not photos:
        raise ModelError("there are no photos to check the exported model on")
    network = _FromPixels(checkpoint.network()).eval()
    spread = photos[:: max(len(photos) // CHECKED_PHOTOS, 1)][:CHECKED_PHOTOS]
    with replacing(path) as part:
        part.write_bytes(_to_onnx(network, checkpoint.recipe.model_spec).SerializeToString())
        difference = _largest_difference(network, Model(part, None, "cpu"), spread)
        if not difference <= TOLERANCE:
            raise ModelError(f"the exported model differs from PyTorch by {difference:.3g}")
    return difference


def _to_onnx(network: nn.Module, spec: ModelSpec) -> onnx.ModelProto:
    example = torch.zeros(1, spec.locate_size, spec.locate_size + 32, 3, dtype=torch.uint8)
    sides = {
        axis: 32 * torch.export.Dim(name, min=2, max=128) for axis, name in ((1, "h"), (2, "w"))
    }
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # the exporter's notes on its own internals
        program = torch.onnx.export(
            network,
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
    return model


@torch.no_grad()
def _largest_difference(network: nn.Module, model: Model, photos: Sequence[Path]) -> float:
    differences = []
    for photo in map(read_photo, photos):
        for size in filter(None, (model.spec.locate_size, model.spec.refine_size)):
            pixels = resample(photo, (size, size))
            expected = network(torch.tensor(pixels[None]))[0, 0].sigmoid()
            differences.append((torch.tensor(model(pixels)).sigmoid() - expected).abs().max())
    return float(np.max(differences))
