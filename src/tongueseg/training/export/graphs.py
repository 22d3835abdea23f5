"""From PyTorch networks to the content of a model file."""

import base64
import logging
import warnings
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from tongueseg.inference.model_spec import CLASSIFIER_KEY, INPUT_NAME, METADATA_KEY, ModelSpec
from tongueseg.nn.preprocessing import normalise
from tongueseg.training.checkpoint import Checkpoint

OPSET = 18


class _FromPixels(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, photo: Tensor) -> Any:
        return self.network(normalise(photo))


def to_onnx(network: nn.Module) -> onnx.ModelProto:
    """A graph from uint8 RGB (1, H, W, 3), of any size, to the network's logits."""
    example = torch.zeros(1, 200, 250, 3, dtype=torch.uint8)
    sides = {1: torch.export.Dim.DYNAMIC, 2: torch.export.Dim.DYNAMIC}
    return traced(network, example, ["logits"], dynamic_shapes=(sides,))


def traced(
    network: nn.Module, example: Tensor, outputs: list[str], **options: Any
) -> onnx.ModelProto:
    """A graph that takes uint8 photos like `example`. The options are `torch.onnx.export`'s."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # the exporter's notes on its own internals
        program = torch.onnx.export(
            _FromPixels(network).eval(),
            (example,),
            input_names=[INPUT_NAME],
            output_names=outputs,
            opset_version=OPSET,
            verbose=False,
            **options,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        part.ClearField("metadata_props")  # stack traces, with this machine's paths
    return model


def graphs_of(checkpoint: Checkpoint) -> tuple[onnx.ModelProto, onnx.ModelProto | None]:
    """The segmentation network, and the classifier if there is one."""
    classifier = to_onnx(checkpoint.classifier_network()) if checkpoint.classifier else None
    return to_onnx(checkpoint.network()), classifier


def packed(
    segmentation: onnx.ModelProto, classifier: onnx.ModelProto | None, spec: ModelSpec
) -> bytes:
    """One file. The classifier rides in its metadata, as a runtime would run all of one graph."""
    metadata = {METADATA_KEY: spec.to_json()}
    if classifier:
        metadata[CLASSIFIER_KEY] = base64.b64encode(classifier.SerializeToString()).decode()
    onnx.helper.set_model_props(segmentation, metadata)
    return bytes(segmentation.SerializeToString())


def model_content(checkpoint: Checkpoint) -> bytes:
    """A float model file's content, unchecked."""
    return packed(*graphs_of(checkpoint), checkpoint.model_spec)
