"""A correction, wherever it was made, becomes the photo's one outline."""

import json

import numpy as np
import pytest
from pycocotools.coco import COCO
from support import BLANK, column, iou, opened, rows, run

import tongueseg
from tongueseg.datasets.dataset import find_samples

BOX, AREA = (300, 250, 450, 400), 150 * 150
EVERYTHING = "--save", "mask,cutout,crop,labelme,yolo,coco,label-studio"


@pytest.fixture
def square(truth):
    mask = np.zeros_like(truth)
    mask[250:400, 300:450] = True
    return mask


def in_coco(path, number):
    coco = COCO(path)
    return coco.annToMask(coco.imgToAnns[number][0]).view(bool)


def edit_json(path, change):
    change(content := json.loads(path.read_text()))
    path.write_text(json.dumps(content, indent=1))


@pytest.mark.parametrize("options", [(), ("--masks", "out"), ("--masks", "out/labelme")])
def test_an_edited_polygon_is_measured(study, tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    study.segment("--save", "mask,labelme")
    edited = study.draw("a", *BOX).read_bytes()
    study.measure(*options)
    assert study.measured("area_px")["a.jpg"] == str(AREA)
    assert study.measured("mask_source") == {"a.jpg": "user", "b.jpg": "model"}
    assert (tmp_path / "out/labelme/a.json").read_bytes() == edited


@pytest.mark.parametrize("where", ["mask", "labelme", "yolo", "coco", "label-studio"])
def test_every_output_follows_an_edit_of_any(study, out, put, square, where):
    study.segment(*EVERYTHING)
    other = (out / "masks/b.png").read_bytes()
    corners = np.array([[300, 250], [450, 250], [450, 400], [300, 400]])
    if where == "mask":
        put("out/masks/a.png", square)
    elif where == "labelme":
        study.draw("a", *BOX)
    elif where == "yolo":
        shares = (corners.clip(max=(449, 399)) + 0.25) / (768, 576)
        (out / "labels/a.txt").write_text("0 " + " ".join(map(str, shares.ravel())))
    elif where == "coco":
        polygon = {"segmentation": [corners.ravel().tolist()]}
        edit_json(out / "coco.json", lambda coco: coco["annotations"][0].update(polygon))
    else:
        points = {"points": (100 * corners / (768, 576)).tolist()}
        edit_json(
            out / "label-studio.json",
            lambda tasks: tasks[0]["predictions"][0]["result"][0]["value"].update(points),
        )
    study.segment()
    assert np.array_equal(opened(out / "masks/a.png"), square)
    assert np.array_equal(in_coco(out / "coco.json", 1), square)
    assert iou(opened(out / "cutouts/a.png")[..., 3] > 127, square) > 0.99
    assert opened(out / "crops/a.png").shape == (150, 150, 3)
    points = np.array(json.loads((out / "labelme/a.json").read_text())["shapes"][0]["points"])
    assert [*points.min(axis=0), *points.max(axis=0) + 1] == list(BOX)
    assert (out / "masks/b.png").read_bytes() == other
    assert column(out, "mask_source") == {"a.jpg": "user", "b.jpg": "model"}


def test_converting_and_training_see_the_correction_and_the_tongue_free(study, out, put, square):
    put("in/wall.jpg", BLANK)
    study.segment(*EVERYTHING)
    put("out/masks/a.png", square)
    (study.photos / "b.jpg").unlink()
    done = run("convert", out, "--format", "labelme", "--to", "masks", "-o", out.parent / "set")
    assert done.code == 0, done.err
    assert "b.jpg is left out" in done.err
    for folder in (out, out.parent / "set"):
        areas = {sample.name: sample.read()[1].sum() for sample in find_samples(folder)}
        assert areas == {"a.jpg": AREA, "wall.jpg": 0}


def test_few_points_are_offered_and_saving_them_coarsens_nothing(study, out):
    study.segment(*EVERYTHING)
    before = (out / "masks/a.png").read_bytes()
    assert len(json.loads((out / "labelme/a.json").read_text())["shapes"][0]["points"]) <= 40
    for name in ("labelme/a.json", "coco.json", "label-studio.json"):
        edit_json(out / name, lambda _: None)
    study.measure()
    assert (out / "masks/a.png").read_bytes() == before
    assert set(study.measured("mask_source").values()) == {"model"}


def test_one_dragged_point_is_a_correction(study, out):
    study.segment("--save", "labelme")

    def drag(content):
        point = max(content["shapes"][0]["points"], key=lambda point: point[1])
        point[1] += 5

    edit_json(out / "labelme/a.json", drag)
    study.measure()
    assert study.measured("mask_source")["a.jpg"] == "user"


def test_two_edits_that_disagree_are_an_error_and_both_stay(study, out, put, truth):
    study.segment("--save", "mask,labelme")
    files = study.draw("a", *BOX), put("out/masks/a.png", truth)
    before = [file.read_bytes() for file in files]
    study.measure(code=1)
    assert study.measured("status") == {"a.jpg": "error", "b.jpg": "ok"}
    assert "masks/a.png and labelme/a.json" in study.measured("message")["a.jpg"]
    assert [file.read_bytes() for file in files] == before
    assert run("convert", out, "--to", "coco", "-o", out.parent / "set").code == 1
    files[1].unlink()
    study.measure()
    assert study.measured("area_px")["a.jpg"] == str(AREA)


def test_a_later_edit_replaces_an_earlier_which_is_set_aside(study, out, put, truth):
    study.segment("--save", "mask,labelme")
    first = put("out/masks/a.png", truth).read_bytes()
    study.measure()
    study.draw("a", *BOX)
    assert "earlier-edits/masks/a-1.png" in study.measure().out
    assert study.measured("area_px")["a.jpg"] == str(AREA)
    assert (out / "earlier-edits/masks/a-1.png").read_bytes() == first


def test_deleting_the_edit_brings_the_models_outline_back(study, out, put, square):
    study.measure()
    before = study.measured("area_px")
    put("out/masks/a.png", square)
    study.measure()
    (out / "masks/a.png").unlink()
    study.measure()
    assert study.measured("area_px") == before


def test_an_emptied_label_means_no_tongue(study, out):
    study.segment("--save", "mask,crop,yolo")
    (out / "labels/a.txt").write_text("")
    study.segment()
    assert column(out, "status")["a.jpg"] == "no_tongue"
    assert not (out / "masks/a.png").exists()
    assert not (out / "crops/a.png").exists()


def test_an_unusable_edit_is_an_error_and_stays(study, out, put, truth):
    study.segment()
    inverted = put("out/masks/a.png", ~truth).read_bytes()
    assert "inverted" in study.measure(code=1).err
    assert (out / "masks/a.png").read_bytes() == inverted


def test_masks_for_some_photos_are_remembered(study, put, square, tmp_path):
    put("fixed/a.png", square)
    study.measure("--masks", tmp_path / "fixed")
    (tmp_path / "fixed/a.png").unlink()
    study.measure("--redo")
    assert study.measured("mask_source") == {"a.jpg": "user", "b.jpg": "model"}
    assert study.measured("area_px")["a.jpg"] == str(AREA)


def test_an_outline_changes_only_when_asked(study, out, put, square):
    study.measure("--accurate", "--angle", 10)
    accurate = rows(out, "measurements.csv")
    study.segment()
    assert rows(out, "measurements.csv") == accurate
    study.measure()
    mask = tongueseg.Segmenter(accurate=True).segment(study.photos / "b.jpg").mask
    assert np.array_equal(opened(out / "masks/b.png"), mask)

    put("out/masks/a.png", square)
    study.segment("--no-accurate")
    plain = tongueseg.segment(study.photos / "b.jpg").mask
    assert study.measured("area_px") == {"a.jpg": str(AREA), "b.jpg": str(plain.sum())}
