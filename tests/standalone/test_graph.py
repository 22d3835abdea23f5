"""The standalone graph, against the package."""

from dataclasses import replace

import cv2
import numpy as np
import onnxruntime
import pytest
from support import BLANK, iou, run, run_apart

import tongueseg
from benchmarks.standalone import PACKAGED_GRAPH
from tongueseg.inference.model_spec import METADATA_KEY, ModelSpec
from tongueseg.inference.runtime import SHIPPED_MODEL
from tongueseg.io.photo import open_photo

onnx = pytest.importorskip("onnx", reason="needs the standalone extra")


def runner(path):
    session = onnxruntime.InferenceSession(path)
    names = ["found", "confidence", "box", "mask"]
    return lambda pixels: session.run(names, {"photo": np.ascontiguousarray(pixels[None])})


@pytest.fixture(scope="module")
def graph():
    return runner(PACKAGED_GRAPH)


def assert_alike(answer, result):
    found, confidence, box, mask = answer
    assert found == result.found
    assert (mask.dtype, mask.shape) == (np.uint8, result.mask.shape)
    assert confidence == pytest.approx(result.confidence, abs=0.02)
    if found:
        assert iou(mask > 0, result.mask) > 0.98
        x, y, width, height = cv2.boundingRect(mask)
        assert box.tolist() == [x, y, x + width, y + height]
    else:
        assert not mask.any()
        assert not box.any()


def test_the_npm_packages_graph_is_the_shipped_models_and_needs_no_pytorch(tmp_path):
    arguments = "export", "shipped", "--standalone", "-o", tmp_path / "graph.onnx"
    done = run_apart(*arguments, first="import sys; sys.modules['torch'] = None")
    assert done.code == 0, done.err
    made = onnx.load(tmp_path / "graph.onnx")
    is_in_step = made.graph == onnx.load(PACKAGED_GRAPH).graph
    assert is_in_step, f"run: tongueseg export shipped --standalone -o {PACKAGED_GRAPH}"
    onnx.checker.check_model(made)
    assert [opset.domain for opset in made.opset_import] == [""]
    assert PACKAGED_GRAPH.stat().st_size <= 5e6


@pytest.mark.parametrize("seed", range(8))
def test_any_size_place_and_turn(graph, drawing, seed):
    rng = np.random.default_rng(seed)
    scale, borders = rng.uniform(0.5, 2), rng.integers(0, 300, 4).tolist()
    pixels = cv2.copyMakeBorder(drawing, *borders, cv2.BORDER_REPLICATE)
    pixels = np.rot90(cv2.resize(pixels, None, fx=scale, fy=scale), seed)
    assert_alike(graph(pixels), tongueseg.segment(pixels))


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3), (240, 320)])
def test_no_tongue(graph, shape):
    pixels = np.resize(BLANK, (*shape, 3))
    assert_alike(graph(pixels), tongueseg.segment(pixels))


@pytest.mark.parametrize("name", ["biohit", "closeup", "look-alikes"])
def test_real_photos(graph, data, name):
    for path in sorted((data / name / "train/images").iterdir())[::40][:6]:
        pixels = open_photo(path).pixels
        assert_alike(graph(pixels), tongueseg.segment(pixels))


@pytest.mark.parametrize("changes", [{"margin": 0.4}, {"refine_size": None}, {"min_side": 999}])
def test_it_follows_a_models_own_metadata(tmp_path, drawing, changes):
    model = onnx.load(SHIPPED_MODEL)
    (stored,) = (entry for entry in model.metadata_props if entry.key == METADATA_KEY)
    stored.value = replace(ModelSpec.from_json(stored.value), **changes).to_json()
    onnx.save(model, own := tmp_path / "own.onnx")
    assert run("export", own, "--standalone", "-o", tmp_path / "graph.onnx").code == 0
    assert_alike(
        runner(tmp_path / "graph.onnx")(drawing), tongueseg.Segmenter(own).segment(drawing)
    )
