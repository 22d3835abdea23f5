"""Model files for the signs and pose networks. Each holds its own trainable weights."""

from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import nn

from tongueseg.training.export.graphs import traced
from tongueseg.training.export.quantising import HALF_SUFFIX, stored_in_half_precision


def small_model(
    network: nn.Module, size: int, outputs: list[str], metadata: dict[str, str]
) -> bytes:
    """A graph from uint8 RGB (1, size, size, 3). The runtime fuses its layers as it loads them."""
    example = torch.zeros(1, size, size, 3, dtype=torch.uint8)
    model = stored_in_half_precision(traced(network, example, outputs, optimize=False))
    _drop_zero_biases(model.graph)
    model.graph.ClearField("value_info")
    onnx.helper.set_model_props(model, metadata)
    return bytes(model.SerializeToString())


def _drop_zero_biases(graph: onnx.GraphProto) -> None:
    """The exporter computes zeros for each convolution without a bias, which prevents fusing."""
    computed = {node.output[0] for node in graph.node if node.op_type == "Expand"}
    needed = {output.name for output in graph.output}
    for place, node in reversed(list(enumerate(graph.node))):
        if node.op_type == "Conv" and node.input[-1] in computed:
            node.input.pop()
        if needed.intersection(node.output):
            needed.update(node.input)
        else:
            del graph.node[place]


def load_weights(network: nn.Module, path: Path) -> None:
    """From a file that `small_model` made of the same kind of network."""
    stored = {
        tensor.name.removeprefix("network.").removesuffix(HALF_SUFFIX): tensor
        for tensor in onnx.load(path).graph.initializer
    }
    for name, tensor in network.state_dict().items():
        if tensor.is_floating_point():
            tensor.copy_(torch.tensor(numpy_helper.to_array(stored[name])))
