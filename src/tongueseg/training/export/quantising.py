"""From a float model to an int8 one, provided that its answers stay the same."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxruntime import quantization

from tongueseg.errors import ModelError
from tongueseg.geometry import Logits, Rgb, iou
from tongueseg.inference.model_spec import INPUT_NAME, ModelSpec
from tongueseg.inference.runtime import Model
from tongueseg.inference.search import Search
from tongueseg.inference.segmenter import Segmenter
from tongueseg.io.photo import Photo
from tongueseg.training.export.graphs import packed

HALF_SUFFIX = "_half"
MIN_AGREEMENT = 0.99  # mean IoU with the float model's masks


class _Recording:
    """A model that keeps what its segmentation network is shown, for calibration."""

    def __init__(self, model: Model) -> None:
        self._model, self.spec = model, model.spec
        self.views: list[Rgb] = []

    def logits(self, pixels: Rgb) -> Logits:
        self.views.append(pixels)
        return self._model.logits(pixels)

    def tongue_probability(self, crop: Rgb) -> float:
        return self._model.tongue_probability(crop)


class _Calibration(NamedTuple):
    """ONNX Runtime's `CalibrationDataReader`."""

    inputs: list[Rgb]

    def get_next(self) -> dict[str, Rgb] | None:
        return {INPUT_NAME: self.inputs.pop()[None]} if self.inputs else None


def quantise(
    path: Path,
    graphs: tuple[onnx.ModelProto, onnx.ModelProto | None],
    spec: ModelSpec,
    photos: Sequence[Callable[[], Photo]],
) -> float:
    """Rewrite the float model at `path`, whose `graphs` these are.

    It is calibrated on every other photo. Returns its masks' mean IoU with the float model's on the
    rest, where a changed verdict counts as 0.
    """
    exact = Segmenter(path)
    recording = _Recording(exact.model)
    for opener in photos[::2]:
        Search(recording, opener()).find_tongues()
    segmentation, classifier = graphs
    # The classifier computes in float: in int8, it misses more small and overexposed tongues.
    classifier = classifier and stored_in_half_precision(classifier)
    path.write_bytes(packed(_to_int8(segmentation, recording.views), classifier, spec))

    rounded, agreements = Segmenter(path), []
    for opener in photos[1::2]:
        before, after = (segmenter.segment(opener()) for segmenter in (exact, rounded))
        if before.found or after.found:
            agreements.append(iou(before.mask, after.mask))
    if not agreements:
        raise ModelError(
            "checking int8 needs at least two photos in which the model finds a tongue"
        )
    if (agreement := fmean(agreements)) < MIN_AGREEMENT:
        raise ModelError(
            f"in int8, the model's masks agree with its own only to IoU {agreement:.3f}: "
            "export it without --int8"
        )
    return agreement


def stored_in_half_precision(model: onnx.ModelProto) -> onnx.ModelProto:
    """Half the file. The runtime casts the weights back once, as it loads them."""
    for tensor in model.graph.initializer:
        values, name = numpy_helper.to_array(tensor), tensor.name
        if values.dtype == np.float32 and values.ndim > 1 and values.size > 256:
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), name + HALF_SUFFIX))
            cast = helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    return model


def _to_int8(model: onnx.ModelProto, inputs: list[Rgb]) -> onnx.ModelProto:
    _widen_first_convolutions(model.graph)
    logging.disable(logging.WARNING)  # its advice goes to the root logger
    try:
        with TemporaryDirectory() as scratch:
            onnx.save(model, source := Path(scratch, "float.onnx"))
            quantization.quantize_static(
                source,
                target := Path(scratch, "int8.onnx"),
                _Calibration(inputs),
                quant_format=quantization.QuantFormat.QDQ,
                op_types_to_quantize=["Conv", "Add", "Relu", "Resize"],
                nodes_to_exclude=_head(model.graph),
                per_channel=True,
                reduce_range=True,  # 7-bit weights cannot overflow on AVX2 without VNNI
                activation_type=quantization.QuantType.QUInt8,
                weight_type=quantization.QuantType.QInt8,
            )
            return onnx.load(target)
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
