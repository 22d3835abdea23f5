import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from itertools import cycle, islice

import numpy as np
import pytest
from PIL import Image
from support import BLANK, encoded, iou

import tongueseg


def test_finds_the_tongue(drawing, truth):
    result = tongueseg.segment(drawing)
    assert result.found
    assert result.tongue_count == 1
    assert 0.9 < result.confidence <= 1
    assert result.mask.dtype == bool
    assert iou(result.mask, truth) > 0.93
    ys, xs = np.nonzero(result.mask)
    assert result.box == (xs.min(), ys.min(), xs.max() + 1, ys.max() + 1)


def test_every_kind_of_input_gives_the_same_mask(drawing, put):
    path = put("舌头.png")
    strided = drawing[..., ::-1].copy()[..., ::-1]
    expected = tongueseg.segment(drawing).mask
    for source in (
        path,
        str(path),
        path.read_bytes(),
        BytesIO(path.read_bytes()),
        Image.open(path),
        strided,
    ):
        assert np.array_equal(tongueseg.segment(source).mask, expected)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_any_way_up(drawing, truth, turns):
    assert iou(tongueseg.segment(np.rot90(drawing, turns)).mask, np.rot90(truth, turns)) > 0.9


def test_accurate_outlines_a_mirror_image_alike(drawing, truth):
    accurate = tongueseg.Segmenter(accurate=True)
    mask = accurate.segment(drawing).mask
    assert iou(mask, truth) > 0.93
    assert iou(mask, accurate.segment(drawing[:, ::-1]).mask[:, ::-1]) > 0.99
    assert not accurate.segment(BLANK).found


def test_a_segmenter_is_pickled_with_its_options(drawing):
    segmenter = tongueseg.Segmenter(accurate=True, min_probability=0.3)
    copy = pickle.loads(pickle.dumps(segmenter))
    assert copy.model.spec.min_probability == 0.3
    assert np.array_equal(copy.segment(drawing).mask, segmenter.segment(drawing).mask)


def test_many_photos_are_taken_lazily_and_in_order(drawing, put, tmp_path):
    endless = tongueseg.segment_many(cycle([drawing, BLANK]))
    assert [result.found for result in islice(endless, 3)] == [True, False, True]
    put("in/a.jpg")
    put("in/b/c.png", BLANK)
    assert [result.found for result in tongueseg.segment_many(tmp_path / "in")] == [True, False]


@pytest.mark.parametrize(
    "call",
    [
        lambda: tongueseg.segment(None),
        lambda: tongueseg.segment(BLANK.tolist()),
        lambda: tongueseg.segment(BLANK, box="middle"),
        lambda: tongueseg.segment(BLANK, box=(900, 900, 950, 950)),
        lambda: tongueseg.Segmenter(7),
        lambda: tongueseg.Segmenter(threads="2"),
        lambda: tongueseg.Segmenter(min_probability=50),
        lambda: tongueseg.measure(BLANK, [[True]]),
        lambda: tongueseg.measure(BLANK, angle="up"),
        lambda: tongueseg.measure(BLANK, zones=(0.2, 0.2, 0.2)),
    ],
)
def test_wrong_types_raise_our_errors(call):
    with pytest.raises(tongueseg.TonguesegError):
        call()


def test_a_large_jpeg_matches_its_pixels(drawing):
    large = Image.fromarray(drawing).resize((4001, 3003))
    from_file = tongueseg.segment(encoded(large, "JPEG", quality=92))
    assert iou(from_file.mask, tongueseg.segment(large).mask) > 0.99


def test_a_200_megapixel_photo(drawing, truth):
    content = encoded(Image.fromarray(drawing).resize((16320, 12240), Image.NEAREST), "JPEG")
    mask = tongueseg.segment(content).mask
    assert mask.shape == (12240, 16320)
    assert iou(np.asarray(Image.fromarray(mask).resize((768, 576))), truth) > 0.93


@pytest.mark.parametrize(
    "pixels",
    [
        BLANK,
        np.zeros((1, 1, 3), np.uint8),
        np.zeros((2, 5000, 3), np.uint8),
        np.full((300, 300, 3), (214, 120, 128), np.uint8),
        np.random.default_rng(0).integers(0, 256, (300, 400, 3), np.uint8),
    ],
    ids=["grey", "one pixel", "sliver", "pink", "noise"],
)
def test_no_tongue_is_an_answer(pixels):
    result = tongueseg.segment(pixels)
    assert (result.found, result.box, result.polygons, result.tongue_count) == (False, None, [], 0)
    assert result.mask.shape == pixels.shape[:2]
    assert not result.mask.any()


def test_of_two_people_the_larger_tongue_is_taken(drawing, truth):
    scene = np.full((576, 1300, 3), drawing[0, 0])
    scene[:, 532:] = drawing
    scene[90:489, :532] = Image.fromarray(drawing).resize((532, 399))
    result = tongueseg.segment(scene)
    assert result.tongue_count == 2
    assert iou(result.mask, np.pad(truth, ((0, 0), (532, 0)))) > 0.9
    assert tongueseg.segment(scene, box=(200, 200, 330, 380)).box.x1 < 532
    tracker = tongueseg.Tracker()
    assert [tracker.track(scene).tongue_count for _ in range(3)] == [2, 2, 2]


def test_threads_each_get_their_own_answer(drawing):
    photos = [np.roll(drawing, 9 * shift, axis=1) for shift in range(16)]
    segmenter = tongueseg.Segmenter(threads=2)
    expected = [segmenter.segment(photo).mask for photo in photos]
    with ThreadPoolExecutor(8) as pool:
        masks = list(pool.map(lambda photo: segmenter.segment(photo).mask, photos))
    assert all(map(np.array_equal, masks, expected, strict=True))


def test_an_error_names_the_file(tmp_path):
    (tmp_path / "bad.jpg").touch()
    with pytest.raises(tongueseg.PhotoError, match=r"bad\.jpg: the file is empty"):
        tongueseg.segment(tmp_path / "bad.jpg")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("missing.onnx", "no such file"), ("a.onnx", "not a valid"), ("a.safetensors", "export")],
)
def test_a_bad_model_names_the_cause(tmp_path, name, cause):
    if name.startswith("a."):
        (tmp_path / name).write_text("not a model")
    with pytest.raises(tongueseg.ModelError, match=cause):
        tongueseg.Segmenter(tmp_path / name)


def test_cuda_never_falls_back_silently():
    if "CUDAExecutionProvider" in pytest.importorskip("onnxruntime").get_available_providers():
        pytest.skip("ONNX Runtime has a GPU provider here")
    with pytest.raises(tongueseg.ModelError, match="onnxruntime-gpu"):
        tongueseg.Segmenter(device="cuda")


def test_inference_has_telemetry_off_and_needs_no_pytorch():
    program = """
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
seen = []
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        seen.append(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(watch)
import numpy, tongueseg
tongueseg.segment(numpy.zeros((9, 9, 3), "uint8"))
print(seen[0], "torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"1", b"False"]
