import os
import sys

import numpy as np
import pytest
from PIL import Image
from support import BLANK, column, iou, opened, rows, run, run_apart

import tongueseg
from tongueseg.inference import runtime


@pytest.fixture
def segment(tmp_path):
    return lambda *options: run("segment", tmp_path / "in", "-o", tmp_path / "out", *options)


def test_a_folder_gets_masks_and_a_table(tmp_path, put, segment, drawing):
    put("in/clinic/a.png")
    put("in/wall.jpg", BLANK)
    done = segment()
    assert done.code == 0
    assert "2 photos" in done.out
    assert "1 with a tongue, 1 with no tongue, 0 failed" in done.out
    wall, tongue = rows(tmp_path / "out")
    assert (wall["file"], wall["status"], wall["mask"]) == ("wall.jpg", "no_tongue", "")
    assert (tongue["file"], tongue["status"]) == ("clinic/a.png", "ok")
    assert tongue["mask"] == "masks/clinic/a.png"
    expected = tongueseg.segment(drawing)
    assert np.array_equal(opened(tmp_path / "out" / tongue["mask"]), expected.mask)
    assert float(tongue["confidence"]) == pytest.approx(expected.confidence, abs=1e-4)
    assert tuple(int(tongue[edge]) for edge in ("x0", "y0", "x1", "y1")) == expected.box
    written = {path.name for path in (tmp_path / "out").rglob("*") if path.is_file()}
    assert written == {"a.png", "results.csv", "journal.sqlite"}


def test_accurate_masks_replace_plain_ones_and_back(tmp_path, put, segment, drawing):
    put("in/a.png")
    masks = [tongueseg.Segmenter(accurate=a).segment(drawing).mask for a in (False, True)]
    assert not np.array_equal(*masks)
    for accurate in (False, True, False):
        assert segment("--accurate" if accurate else "--no-accurate").code == 0
        assert np.array_equal(opened(tmp_path / "out/masks/a.png"), masks[accurate])


def test_outputs_are_upright_and_carry_no_metadata(tmp_path, put, segment, drawing):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "SecretCamera"
    exif.get_ifd(0x8825)[2] = (51.0, 30.0, 0.0)
    put("in/a.jpg", np.rot90(drawing), exif=exif, comment="SecretName")
    assert segment("--save", "mask, cutout,crop,overlay").code == 0
    for name in ("masks/a.png", "cutouts/a.png", "crops/a.png", "overlays/a.jpg"):
        path = tmp_path / "out" / name
        assert not Image.open(path).getexif()
        assert b"Secret" not in path.read_bytes()
        assert name.startswith("crop") or Image.open(path).size == (768, 576)


def test_each_photo_gets_its_own_mask(tmp_path, put, segment, drawing, truth):
    names = ["a.jpg", "a.png", "A.bmp", "a~2.jpg", "p.1.jpg", "p.2.jpg", "B.JPEG", "舌象 一.jpg"]
    names += ["x/a.jpg", "y/a.jpg", "no-suffix", "wrong.txt", "long" * 62 + ".j"]
    for number, name in enumerate(names):
        put(f"in/{name}", np.roll(drawing, 20 * number - 120, axis=1), format="JPEG")
    assert segment().code == 0
    masks = column(tmp_path / "out", "mask")
    assert len({mask.casefold() for mask in masks.values()}) == len(names)
    assert masks["p.1.jpg"] == "masks/p.1.png"
    for number, name in enumerate(names):
        expected = np.roll(truth, 20 * number - 120, axis=1)
        assert iou(opened(tmp_path / "out" / masks[name]), expected) > 0.9


def test_clutter_is_passed_over(tmp_path, put, segment):
    put("in/a.jpg")
    put("in/.thumbnails/a.jpg")
    for name in (".DS_Store", "._a.jpg", "Thumbs.db", "notes.txt", "BMI.csv"):
        (tmp_path / "in" / name).write_text("BMI,age\n21,30\n")
    assert segment().code == 0
    assert list(column(tmp_path / "out", "status")) == ["a.jpg"]


def test_bad_photos_get_a_row_and_the_rest_go_on(tmp_path, put, segment):
    whole = put("in/z.jpg").read_bytes()
    causes = {"empty": b"", "truncated": whole[:9000], "not an image": b"<html>"}
    for number, content in enumerate(causes.values()):
        (tmp_path / f"in/{number}.jpg").write_bytes(content)
    done = segment()
    assert done.code == 1
    *bad, good = rows(tmp_path / "out")
    for row, cause in zip(bad, causes, strict=True):
        assert (row["status"], row["mask"]) == ("error", "")
        assert cause in row["message"]
        assert cause in done.err
    assert good["status"] == "ok"

    put("in/0.jpg")
    (tmp_path / "in/1.jpg").unlink()
    (tmp_path / "in/2.jpg").unlink()
    assert segment().code == 0
    assert column(tmp_path / "out", "status") == {"0.jpg": "ok", "z.jpg": "ok"}


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's file names and links")
def test_odd_directory_entries(tmp_path, put, segment):
    put("in/" + os.fsdecode("舌.jpg".encode("gbk")))
    (tmp_path / "in/loop").symlink_to(tmp_path / "in")
    (tmp_path / "in/gone\x1b[2J.jpg").symlink_to("nowhere")
    os.mkfifo(tmp_path / "in/pipe.jpg")
    done = segment()
    assert sorted(column(tmp_path / "out", "status").values()) == ["error", "error", "ok"]
    assert "\x1b" not in done.err


def test_names_stay_text_in_a_spreadsheet(tmp_path, put, segment):
    names = ["=1+1.jpg", "+1.jpg", "-1.jpg", "@SUM(1).jpg", "a,=b;=c.jpg", "舌.jpg"]
    for name in names:
        put(f"in/{name}")
    segment()
    assert (tmp_path / "out/results.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    table = rows(tmp_path / "out")
    assert not any(cell.startswith(tuple("=+-@")) for row in table for cell in row.values())
    assert {tmp_path / "in" / row["file"] for row in table} == {tmp_path / "in" / n for n in names}


def test_several_tongues_are_reported(tmp_path, put, segment, drawing):
    put("in/two.jpg", np.hstack([drawing, drawing]))
    assert "several tongues" in segment().out
    (row,) = rows(tmp_path / "out")
    assert (row["tongues"], "2 tongues" in row["message"]) == ("2", True)


def test_a_photo_named_twice_is_done_once(tmp_path, put):
    photo = put("in/a.jpg")
    assert run("segment", photo, photo.parent, photo, "-o", tmp_path / "out").code == 0
    assert len(rows(tmp_path / "out")) == 1


def test_wrong_usage_exits_with_2_and_writes_nothing(tmp_path, put, segment):
    assert segment().code == 2
    (tmp_path / "in").mkdir()
    assert (segment().code, "no photos" in segment().err) == (2, True)
    put("in/a.jpg")
    assert (segment("--save", "masks").code, "cutout" in segment("--save", "x").err) == (2, True)
    assert not (tmp_path / "out").exists()


def test_a_missing_extra_says_what_to_install(tmp_path, put):
    plain = "import sys; sys.modules.update(torch=None, pillow_heif=None)"
    photo = put("in/a.jpg")
    (tmp_path / "in/b.heic").write_bytes(b"\0\0\0\x18ftypheic" + bytes(40))
    assert run_apart("segment", photo.parent, "-o", tmp_path / "out", first=plain).code == 1
    assert "tongueseg[heic]" in column(tmp_path / "out", "message")["b.heic"]
    assert column(tmp_path / "out", "status")["a.jpg"] == "ok"
    done = run_apart("train", tmp_path, "--recipe", photo, "-o", tmp_path / "run", first=plain)
    assert (done.code, "tongueseg[train]" in done.err, "Traceback" in done.err) == (1, True, False)


def test_help_imports_no_numerical_library():
    done = run_apart("--help", first="import sys; sys.modules.update(numpy=None, PIL=None)")
    assert (done.code, "segment" in done.out) == (0, True)


def test_cuda_fails_clearly_where_it_is_not_active(tmp_path, put, segment):
    if "CUDAExecutionProvider" in runtime.onnxruntime.get_available_providers():
        pytest.skip("this machine has it")
    put("in/a.jpg")
    done = segment("--device", "cuda")
    assert (done.code, "onnxruntime-gpu" in done.err, (tmp_path / "out").exists()) == (1, 1, 0)
