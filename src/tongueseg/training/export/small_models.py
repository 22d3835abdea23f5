"""Model files for the signs and pose networks. Each holds its own trainable weights."""

from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import nn

from tongueseg.standalone.exporting import in_bytes
from tongueseg.training.export.graphs import traced
from tongueseg.training.export.quantising import HALF_SUFFIX, stored_in_half_precision

SCALES_SUFFIX = "_scales"


def small_model(
    network: nn.Module,
    size: int,
    outputs: list[str],
    metadata: dict[str, str],
    compact: bool = False,
) -> bytes:
    """A graph from uint8 RGB (1, size, size, 3). The runtime fuses its layers as it loads them.

    Weights are stored in half precision or, if `compact`, the large layers' in one byte each.
    """
    example = torch.zeros(1, size, size, 3, dtype=torch.uint8)
    model = stored_in_half_precision(traced(network, example, outputs, optimize=False))
    _drop_zero_biases(model.graph)
    if compact:
        _store_in_bytes(model.graph)
    model.graph.ClearField("value_info")
    onnx.helper.set_model_props(model, metadata)
    return bytes(model.SerializeToString())


def _store_in_bytes(graph: onnx.GraphProto) -> None:
    for tensor in list(graph.initializer):
        if packed := in_bytes(numpy_helper.to_array(tensor)):
            name = tensor.name.removesuffix(HALF_SUFFIX)
            place, cast = next((n, c) for n, c in enumerate(graph.node) if name in c.output)
            cast.output[0] = f"{name}_levels"
            scale = onnx.helper.make_node("Mul", [cast.output[0], name + SCALES_SUFFIX], [name])
            graph.node.insert(place + 1, scale)
            tensor.CopyFrom(numpy_helper.from_array(packed[0], tensor.name))
            graph.initializer.append(numpy_helper.from_array(packed[1], name + SCALES_SUFFIX))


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
        tensor.name.removeprefix("network.").removesuffix(HALF_SUFFIX): numpy_helper.to_array(
            tensor
        )
        for tensor in onnx.load(path).graph.initializer
    }
    for name, tensor in network.state_dict().items():
        if tensor.is_floating_point():
            tensor.copy_(torch.tensor(stored[name] * stored.get(name + SCALES_SUFFIX, 1)))
