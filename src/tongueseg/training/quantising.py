"""From a float model to an int8 one, provided that its answers stay the same."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxruntime import quantization

from tongueseg.errors import ModelError
from tongueseg.geometry import Logits, Pixels, iou
from tongueseg.model_spec import INPUT_NAME
from tongueseg.photo import Photo
from tongueseg.runtime import Model
from tongueseg.segmenter import Segmenter

LEAST_AGREEMENT = 0.99  # mean IoU with the float model's masks


class _Recording(Model):
    """Keeps what the network is shown, which is what calibration should see."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, None, "cpu")
        self.views: list[Pixels] = []

    def __call__(self, pixels: Pixels) -> Logits:
        self.views.append(pixels)
        return super().__call__(pixels)

    def get_next(self) -> dict[str, Pixels] | None:
        return {INPUT_NAME: self.views.pop()[None]} if self.views else None


def quantise(path: Path, photos: Sequence[Callable[[], Photo]]) -> float:
    """Rewrite the model, calibrated on every other photo. Returns its agreement on the rest."""
    exact = Segmenter(path)
    exact.model = recording = _Recording(path)
    for opener in photos[::2]:
        exact.segment(opener())
    exact.model = Model(path, None, "cpu")
    _write_int8(onnx.load(path), recording, path)

    rounded, agreements = Segmenter(path), []
    for opener in photos[1::2]:
        before, after = (segmenter.segment(opener()) for segmenter in (exact, rounded))
        if before.found or after.found:
            agreements.append(iou(before.mask, after.mask))
    if not agreements:
        raise ModelError(
            "checking int8 needs at least two photos in which the model finds a tongue"
        )
    if (agreement := fmean(agreements)) < LEAST_AGREEMENT:
        raise ModelError(
            f"in int8, the model's masks agree with its own only to IoU {agreement:.3f}: "
            "export it without --int8"
        )
    return agreement


def _write_int8(model: onnx.ModelProto, views: _Recording, path: Path) -> None:
    _widen_first_convolutions(model.graph)
    logging.disable(logging.WARNING)  # its advice goes to the root logger
    try:
        with TemporaryDirectory() as scratch:
            onnx.save(model, source := Path(scratch, "float.onnx"))
            quantization.quantize_static(
                source,
                target := Path(scratch, "int8.onnx"),
                views,
                quant_format=quantization.QuantFormat.QDQ,
                op_types_to_quantize=["Conv", "Add", "Relu", "Resize"],
                nodes_to_exclude=_head(model.graph),
                per_channel=True,
                reduce_range=True,  # 7-bit weights cannot overflow on AVX2 without VNNI
                activation_type=quantization.QuantType.QUInt8,
                weight_type=quantization.QuantType.QInt8,
                extra_options={"CalibMovingAverage": True},  # typical ranges, not the widest
            )
            path.write_bytes(target.read_bytes())
    finally:
        logging.disable(logging.NOTSET)


def _head(graph: onnx.GraphProto) -> list[str]:
    """The last convolution and all after it: rounded logits would make a stepped edge."""
    last = max(n for n, node in enumerate(graph.node) if node.op_type.startswith("Conv"))
    return [node.name for node in graph.node[last:]]


def _widen_first_convolutions(graph: onnx.GraphProto) -> None:
    """Add an empty fourth colour: the fast int8 kernels take channels in fours."""
    weights = {tensor.name: tensor for tensor in graph.initializer}
    for place, node in reversed(list(enumerate(graph.node))):
        tensor = weights.get(node.input[1]) if node.op_type == "Conv" else None
        if tensor is not None and tensor.dims[1] == 3:
            padded = np.pad(numpy_helper.to_array(tensor), [(0, 0), (0, 1), (0, 0), (0, 0)])
            tensor.CopyFrom(numpy_helper.from_array(padded, tensor.name))
            pads, wide = f"{node.name}_pads", f"{node.name}_wide"
            graph.initializer.append(numpy_helper.from_array(np.eye(8, dtype=np.int64)[5], pads))
            pad = helper.make_node("Pad", [node.input[0], pads], [wide], wide)
            node.input[0] = wide
            graph.node.insert(place, pad)
    graph.ClearField("value_info")  # the shapes that it states are those from before
