import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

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
    for source in (path, str(path), path.read_bytes(), Image.open(path), strided):
        assert np.array_equal(tongueseg.segment(source).mask, expected)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_any_way_up(drawing, truth, turns):
    assert iou(tongueseg.segment(np.rot90(drawing, turns)).mask, np.rot90(truth, turns)) > 0.9


def test_an_accurate_model_answers_a_mirror_image_alike(drawing, truth):
    accurate, view = tongueseg.Segmenter(accurate=True), drawing[160:416, 256:512].copy()
    mirrored = accurate.model(view[:, ::-1])[:, ::-1]
    assert np.abs(accurate.model(view) - mirrored).mean() < 0.05
    assert iou(accurate.segment(drawing).mask, truth) > 0.93
    assert not accurate.segment(BLANK).found


def test_a_tongue_first_seen_in_part_is_not_cut_off_at_the_crop(drawing, truth, monkeypatch):
    segmenter = tongueseg.Segmenter()
    network = segmenter.model._session.run

    def seeing_only_the_tip(*arguments):
        (logits,) = network(*arguments)
        if logits.shape[-1] == segmenter.model.spec.locate_size:
            rows = np.flatnonzero((logits[0, 0] > 0).any(axis=1))
            logits[..., : rows[len(rows) * 2 // 3], :] = -10
        return [logits]

    monkeypatch.setattr(segmenter.model._session, "run", seeing_only_the_tip)
    assert iou(segmenter.segment(drawing).mask, truth) > 0.93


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


def test_threads_each_get_their_own_answer(drawing):
    photos = [np.roll(drawing, 9 * shift, axis=1) for shift in range(16)]
    segmenter = tongueseg.Segmenter(threads=2)
    expected = [segmenter.segment(photo).mask for photo in photos]
    with ThreadPoolExecutor(8) as pool:
        masks = list(pool.map(lambda photo: segmenter.segment(photo).mask, photos))
    assert all(map(np.array_equal, masks, expected))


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
