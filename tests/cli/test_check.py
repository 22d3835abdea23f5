import json

import cv2
import numpy as np
import pytest
from PIL import Image
from support import BLANK, run

from tongueseg.labels.formats import yolo


@pytest.fixture
def lab(tmp_path, put, drawing, truth):
    for number, split in enumerate(("train", "train", "val")):
        put(f"lab/{split}/images/p{number}_a.jpg", np.roll(drawing, 40 * number, axis=1))
        put(f"lab/{split}/masks/p{number}_a.png", np.roll(truth, 40 * number, axis=1))
    return tmp_path / "lab"


def test_a_sound_set(lab):
    done = run("check", lab)
    assert (done.code, "2 train, 1 val" in done.out, "0 errors, 0 warnings" in done.out) == (
        0,
        1,
        1,
    )


def test_every_fault_is_named_at_once_and_stops_the_other_commands(
    tmp_path, put, lab, drawing, truth
):
    def add(name, mask, photo=None):
        put(
            f"lab/train/images/{name}.jpg",
            np.roll(drawing, -9 * len(name), axis=1) if photo is None else photo,
        )
        if mask is not None:
            put(f"lab/train/masks/{name}.png", mask)

    add("lonely", None)
    put("lab/train/masks/orphan.png", truth)
    add("small", truth[::2, ::2])
    add("inverted", ~np.roll(truth, -72, axis=1))
    add("all-white", truth | True)
    add("cut-short", truth)
    (lab / "train/images/cut-short.jpg").write_bytes(
        (lab / "val/images/p2_a.jpg").read_bytes()[:999]
    )
    half = cv2.resize(
        np.roll(drawing, 80, axis=1), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA
    )
    add("copy", np.roll(truth, 80, axis=1)[::2, ::2], half)
    done = run("check", lab)
    errors = [line for line in done.out.splitlines() if line.startswith("error")]
    causes = {
        "lonely.jpg": "no label",
        "orphan.png": "no photo",
        "small.png": "is 384x288",
        "inverted.png": "is inverted",
        "all-white.png": "whole photo",
        "cut-short.jpg": "truncated",
        "copy.jpg": "duplicate",
    }
    assert (done.code, len(errors)) == (1, len(causes))
    for name, cause in causes.items():
        assert any(name in line and cause in line for line in errors), name
    for command in (["evaluate", "--json"], ["convert", "--to", "coco", "-o", tmp_path / "out"]):
        stopped = run(command[0], lab, *command[1:])
        assert (stopped.code, stopped.out, "inverted.png" in stopped.err) == (1, "", True)
    assert not (tmp_path / "out").exists()


def test_disagreeing_with_the_model_is_only_a_warning(put, lab, truth):
    put("lab/train/masks/p0_a.png", np.roll(truth, 150, axis=1))
    put("lab/train/masks/p1_a.png", truth & False)
    put("lab/train/images/wall.jpg", BLANK), put("lab/train/masks/wall.png", BLANK * 0)
    done = run("check", lab)
    assert (done.code, "0 errors, 2 warnings" in done.out) == (0, True)
    assert "no tongue: 2 photos" in done.out


@pytest.mark.parametrize("orientation", [2, 3, 6, 8])
@pytest.mark.parametrize("drawn_upright", [True, False])
@pytest.mark.parametrize("as_yolo", [True, False])
def test_labels_line_up_with_turned_photos(
    tmp_path, put, drawing, truth, orientation, drawn_upright, as_yolo
):
    store = {2: np.fliplr, 3: lambda a: a[::-1, ::-1], 6: np.rot90, 8: lambda a: np.rot90(a, -1)}
    exif = Image.Exif()
    exif[0x0112] = orientation
    photo, mask = drawing[:, 150:], truth[:, 150:]
    put("set/a.jpg", store[orientation](photo), exif=exif)
    mask = np.ascontiguousarray(mask if drawn_upright else store[orientation](mask))
    if as_yolo:
        (tmp_path / "set/a.txt").write_bytes(yolo.encode(mask))
    else:
        put("set/a_mask.png", mask)
    assert json.loads(run("evaluate", tmp_path / "set", "--json").out)["iou"] > 0.93


def test_a_patient_on_both_sides_of_the_split_is_an_error(tmp_path, lab):
    assert run("check", lab, "--patient-pattern", r"(p\d)_").code == 0
    assert "same patient" in run("check", lab, "--patient-pattern", "_a").out
    assert "no patient" in run("check", lab, "--patient-pattern", "p0").out
    assert run("check", lab, "--patient-pattern", "(").code == 2

    table = tmp_path / "patients.csv"
    table.write_text(
        "Age;ID;Photo\n30;7;p0_a.jpg\n;;\n41;8; P1_a\n30;7;val\\images\\p2_a.jpg\n", "utf-8-sig"
    )
    done = run("check", lab, "--patient-table", table, "--patient-column", "id")
    assert (done.code, "1 error" in done.out, "p2_a.jpg: it is in val" in done.out) == (
        1,
        True,
        True,
    )
    assert "no column 'patient', only" in run("check", lab, "--patient-table", table).err
