"""A researcher's own ONNX file, and predictions at a network's resolution."""

import cv2
import numpy as np
import pytest
from support import exif_with, iou

import tongueseg
from benchmarks.standalone import PACKAGED_GRAPH

onnx = pytest.importorskip("onnx", reason="needs the standalone extra")

# Its logit is a pixel's red minus its green, less 70.
GRAPH = """<ir_version: 9, opset_import: ["": 18]>
redness (uint8[1, {sides}, 3] {name}) => (float[1, 1, {sides}] logits)
<float[1, 3, 1, 1] weights = {{1, -1, 0}}, float[1] bias = {{-70.5}}> {{
    levels = Cast<to = 1>({name})
    planes = Transpose<perm = [0, 3, 1, 2]>(levels)
    logits = Conv(planes, weights, bias)
}}"""


@pytest.fixture
def labelled(tmp_path, put, truth):
    put("set/images/a.png"), put("set/masks/a.png", truth)
    return tmp_path / "set"


def graph(folder, sides, name="photo"):
    onnx.save(onnx.parser.parse_model(GRAPH.format(sides=sides, name=name)), folder / "g.onnx")
    return folder / "g.onnx"


@pytest.mark.parametrize(("sides", "tolerance"), [("H, W", 1e-9), ("256, 256", 0.03)])
def test_a_plain_graph_is_scored_as_it_answers(labelled, drawing, truth, sides, tolerance):
    expected = iou(drawing[..., 0].astype(int) - drawing[..., 1] > 70, truth)
    assert expected > 0.2
    scores = tongueseg.evaluate(labelled, graph(labelled.parent, sides), against="shipped")
    assert scores["iou"] == pytest.approx(expected, abs=tolerance)


def test_a_standalone_graph_is_scored(labelled):
    expected = tongueseg.evaluate(labelled)["iou"]
    assert tongueseg.evaluate(labelled, PACKAGED_GRAPH)["iou"] == pytest.approx(expected, abs=0.01)


def test_another_input_is_named(labelled):
    with pytest.raises(tongueseg.ModelError, match=r"takes x: .* must have one input, `photo`"):
        tongueseg.evaluate(labelled, graph(labelled.parent, "H, W", name="x"))


def test_small_predictions_are_resized_only_when_asked(labelled, put, drawing, truth):
    put("set/images/b.jpg", np.rot90(drawing), exif=exif_with(6)), put("set/masks/b.png", truth)
    put("theirs/a.png", cv2.resize(truth * np.uint8(255), (256, 256)) > 127)
    theirs = put("theirs/b.png", np.rot90(truth)[1::2, 1::2]).parent  # of the stored pixels
    with pytest.raises(tongueseg.DataError, match=r"is 256x256, but .* give --resize"):
        tongueseg.evaluate(labelled, predictions=theirs)
    assert tongueseg.evaluate(labelled, predictions=theirs, resize=True)["iou"] > 0.98
