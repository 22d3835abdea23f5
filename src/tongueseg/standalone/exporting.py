"""From a model file to one graph that goes from a photo to its mask."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper

from tongueseg import __version__
from tongueseg._utils.files import write_atomically
from tongueseg.errors import SettingError
from tongueseg.inference.model_spec import INPUT_NAME, STANDALONE_KEY
from tongueseg.inference.runtime import Model, ModelPath
from tongueseg.standalone.graph import BOOL, BYTE, FLOAT, INT32, Graph, Value
from tongueseg.standalone.search import SearchGraph

OPSET, IR_VERSION = 18, 9
LARGE = 20_000  # weights in one layer
OUTPUTS: dict[str, tuple[int, list[int | str]]] = {
    "found": (BOOL, []),
    "confidence": (FLOAT, []),
    "box": (INT32, [4]),
    "mask": (BYTE, ["height", "width"]),
}


def export_standalone(source: ModelPath, path: Path) -> None:
    """`source` is an exported model, a training run or "shipped"."""
    model = Model(source, 1, "cpu")
    if path.suffix.lower() != ".onnx" or path.resolve() == model.path.resolve():
        raise SettingError(f"the --output must be an .onnx file of its own, which {path} is not")
    write_atomically(path, standalone_graph(model).SerializeToString())


def standalone_graph(model: Model) -> onnx.ModelProto:
    """The segmentation network keeps the precision that it has."""
    graph = Graph()
    segment = partial(graph.run, onnx.load(model.path))
    classifier = onnx.load_from_string(model.classifier_content)
    classify = partial(graph.run, classifier, weight=partial(_stored_in_bytes, graph))
    results = SearchGraph(Value(graph, INPUT_NAME), model.spec, segment, classify).outputs()
    graph.nodes += [helper.make_node("Identity", [results[name].name], [name]) for name in OUTPUTS]
    whole = helper.make_graph(
        graph.nodes,
        "tongueseg",
        [helper.make_tensor_value_info(INPUT_NAME, BYTE, [1, "height", "width", 3])],
        [helper.make_tensor_value_info(name, *kind) for name, kind in OUTPUTS.items()],
    )
    proto = helper.make_model(
        whole,
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="tongueseg",
        producer_version=__version__,
    )
    helper.set_model_props(proto, {STANDALONE_KEY: model.spec.to_json()})
    return proto


def in_bytes(weights: NDArray[Any]) -> tuple[NDArray[np.int8], NDArray[np.float32]] | None:
    """A large convolution's weights as levels, and a scale for each filter; None for any other."""
    if weights.size < LARGE or weights.ndim != 4:
        return None
    scales = np.abs(weights).max(axis=(1, 2, 3), keepdims=True).astype(np.float32) / 127 + 1e-12
    return np.rint(weights / scales).astype(np.int8), scales


def _stored_in_bytes(graph: Graph, weights: NDArray[Any]) -> Value:
    """In half the space. The runtime restores them as it loads them."""
    if not (packed := in_bytes(weights)):
        return graph.value(weights)
    restored: Value = graph.value(packed[0]).to(FLOAT) * packed[1]
    return restored.to(helper.np_dtype_to_tensor_dtype(weights.dtype))
