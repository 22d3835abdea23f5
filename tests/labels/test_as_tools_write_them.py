"""The habits of labelling tools, and of the people who use them."""

import json
import os
import subprocess
import time

import numpy as np
import pytest
from support import command, exif_with, iou, opened, run

import tongueseg
from tongueseg.datasets.dataset import find_samples, read_dataset
from tongueseg.geometry import outer_contours

SQUARE = [[10, 10], [20, 10], [20, 20], [10, 20]]


@pytest.fixture
def labelme(tmp_path, put, drawing):
    def write(name, *shapes, encoding="utf-8"):
        put(f"set/{name}.jpg", drawing[:64, :64])
        stored = [{"label": label, "points": SQUARE, "shape_type": kind} for label, kind in shapes]
        content = {"version": "5.4.1", "flags": {}, "imagePath": f"{name}.jpg", "shapes": stored}
        text = json.dumps(content, ensure_ascii=False, indent=2)
        (tmp_path / f"set/{name}.json").write_text(text, encoding)
        return tmp_path / "set"

    return write


def areas(folder):
    return [int(sample.read()[1].sum()) for sample in find_samples(folder)]


def test_a_second_name_for_the_tongue_is_never_no_tongue(labelme):
    labelme("a", ("tongue", "polygon"), ("lips", "polygon"))
    labelme("b", ("舌象", "polygon"), encoding="gbk")
    folder = labelme("c", ("lips", "polygon"))
    assert areas(folder) == [121, 121, 0]
    assert "is '舌象' the tongue?" in run("check", folder, "--label", "tongue").out
    labelme("d", ("shetou", "polygon"))
    assert "is 'shetou' the tongue?" in run("check", folder).out


def test_an_unknown_shape_matters_only_if_it_is_the_tongue(labelme):
    folder = labelme("a", ("tongue", "quadrilateral"), ("card", "cuboid"))
    assert areas(folder) == [121]
    labelme("a", ("tongue", "polygon"), ("tongue", "cuboid"))
    assert "'cuboid' is unknown" in run("check", folder).out


def test_a_broken_label_excuses_only_its_own_photo(labelme):
    for name in ("1", "11", "2"):
        folder = labelme(name, ("tongue", "polygon"))
    (folder / "1.json").unlink()
    (folder / "11.json").write_text("{")
    broken, unlabelled = read_dataset(folder).errors
    assert "11.json" in broken
    assert f"{os.sep}1.jpg: it has no label" in unlabelled


def test_isat_and_its_yolo_export(tmp_path, put, drawing):
    put("own/a.jpg", drawing[:100, :100])
    hole = {"category": "__background__", "segmentation": np.add(SQUARE, 10).tolist(), "layer": 2}
    objects = [hole, {"category": "tongue", "segmentation": SQUARE, "layer": 1}]
    info = {"description": "ISAT", "name": "a.jpg", "width": 100, "height": 100}
    (tmp_path / "own/a.json").write_text(json.dumps({"info": info, "objects": objects}))
    assert areas(tmp_path / "own") == [120]

    put("yolo/images/舌 1.jpg", drawing[:100, :100])
    (labels := tmp_path / "yolo/labels").mkdir()
    (labels / "classification.txt").write_text("__background__\ntongue\n")
    # Named as Label Studio names it.
    (labels / "%E8%88%8C%201.txt").write_text("1 0.1 0.1 0.2 0.1 0.2 0.2 0.1 0.2")
    assert areas(tmp_path / "yolo") == [121]


def test_masks_named_by_task_get_advice(tmp_path, put, truth):
    put("photos/a.jpg")
    put("brush/task-1-annotation-1-by-1-label-tongue-0.png", truth)
    done = run("check", tmp_path / "brush", "--photos", tmp_path / "photos")
    assert "export JSON instead" in done.err


def test_a_score_of_zero_is_the_lowest(tmp_path, put, truth):
    put("set/images/1.jpg")
    put("set/masks/1.png", truth)
    right = outer_contours(truth)[0].ravel().tolist()
    results = [
        {"image_id": 1, "category_id": 1, "score": score, "segmentation": [points]}
        for score, points in ((0, np.ravel(SQUARE).tolist()), (0.4, right))
    ]
    (tmp_path / "results.json").write_text(json.dumps(results))
    assert tongueseg.evaluate(tmp_path / "set", predictions=tmp_path / "results.json")["iou"] > 0.97


@pytest.mark.parametrize("contributor", ["Label Studio", ""])
@pytest.mark.parametrize("how", ["rescaled", "turned"])
def test_a_label_at_the_stored_size_is_fitted_and_that_is_said(
    tmp_path, put, drawing, truth, how, contributor
):
    put("set/a.jpg", np.rot90(drawing), exif=exif_with(6))
    points = outer_contours(truth)[0][:, 0] * (576 / 768, 768 / 576)
    if how == "turned":
        points = outer_contours(np.rot90(truth).copy())[0]
    coco = {
        "info": {"contributor": contributor},
        "categories": [{"id": 0, "name": "tongue"}],
        "images": [{"id": 0, "file_name": "a.jpg", "width": 576, "height": 768}],
        "annotations": [
            {"image_id": 0, "category_id": 0, "segmentation": [points.ravel().tolist()]}
        ],
    }
    (tmp_path / "set/result.json").write_text(json.dumps(coco))
    done = run("convert", tmp_path / "set", "--to", "masks", "-o", tmp_path / "out")
    assert f"it was {how}" in done.err
    assert iou(opened(tmp_path / "out/masks/a.png"), truth) > 0.97
    with pytest.warns(UserWarning, match=how):
        assert tongueseg.evaluate(tmp_path / "set", "shipped")["adjusted_files"] == ["a.jpg"]


def test_a_looping_link_fails_no_other_photo(tmp_path, put):
    put("in/a.jpg")
    (tmp_path / "in/loop").symlink_to("loop")
    assert run("segment", tmp_path / "in", "-o", tmp_path / "out").code == 0
    assert (tmp_path / "out/masks/a.png").exists()


def test_a_killed_convert_hides_nothing_and_the_next_clears_up(tmp_path, put, drawing, truth):
    put("set/images/a.jpg")
    put("set/masks/a.png", truth)
    arguments = "convert", tmp_path / "set", "--to", "yolo", "-o", tmp_path / "out"
    stall = "import time, tongueseg.labels.formats.yolo as y; y.encode = lambda _: time.sleep(60)"
    with subprocess.Popen(command(*arguments, first=stall)) as process:
        while process.poll() is None and not list(tmp_path.glob("out/**/a.jpg")):
            time.sleep(0.02)
        process.kill()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "set"]
    assert [path.name[:10] for path in (tmp_path / "out").iterdir()] == ["unfinished"]
    assert run(*arguments).code == 0
    assert sorted(p.name for p in (tmp_path / "out").iterdir()) == ["data.yaml", "images", "labels"]
