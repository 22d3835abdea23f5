import json

import numpy as np
import pytest
from support import BLANK, iou, run

import tongueseg

NOTHING = np.zeros(BLANK.shape[:2], bool)


@pytest.fixture
def labelled(tmp_path, put, truth):
    """One hit, one miss, one false alarm and one photo rightly without a tongue."""
    put("set/images/hit.png"), put("set/masks/hit.png", truth)
    put("set/images/miss.jpg", BLANK), put("set/masks/miss.png", ~NOTHING)
    put("set/images/alarm.jpg"), put("set/masks/alarm.png", truth & False)
    put("set/images/more/wall.png", BLANK), put("set/masks/more/wall.png", NOTHING)
    return tmp_path / "set"


def scores(*arguments):
    done = run("evaluate", *arguments, "--json")
    assert done.code == 0, done.err
    return json.loads(done.out)


def test_a_miss_lowers_the_mean_and_a_false_alarm_is_counted_apart(labelled, drawing, truth):
    found = scores(labelled)
    assert (found["count"], found["with_tongue"]) == (4, 2)
    assert found["iou"] == pytest.approx(iou(tongueseg.segment(drawing).mask, truth) / 2)
    assert (found["missed_files"], found["false_alarm_files"]) == (["miss.jpg"], ["alarm.jpg"])
    shown = run("evaluate", labelled).out
    assert f"{found['bf1_5']:.4f}" in shown
    assert "Misses: 1 of 2 (miss.jpg)" in shown


def test_a_results_folder_scores_as_the_model_does(tmp_path, put, labelled, drawing):
    put("other/hit.png", drawing[::-1])  # takes the plain name
    run("segment", tmp_path / "other", labelled / "images", "-o", tmp_path / "out")
    assert scores(labelled, "--predictions", tmp_path / "out") == scores(labelled)


def test_another_tools_masks(tmp_path, put, labelled, truth):
    put("theirs/hit.bmp", truth * np.uint8(255))
    found = scores(labelled, "--predictions", tmp_path / "theirs")
    assert (found["iou"], found["misses"], len(found["unanswered_files"])) == (0.5, 1, 3)


def test_a_set_without_masks_has_no_tongues(tmp_path, put):
    put("set/images/a.jpg")
    found = scores(tmp_path / "set")
    assert (found["count"], found["iou"], found["false_alarms"]) == (1, None, 1)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("set/images/lonely.jpg", "lonely.jpg"),
        ("set/images/hit.jpg", "share a name"),
        ("set/masks/hit.png", "hit.png is 320x240, but its photo is 768x576"),
    ],
)
def test_a_faulty_set_is_not_scored(put, labelled, name, cause):
    put(name, BLANK)
    done = run("evaluate", labelled, "--json")
    assert (done.code, done.out, cause in done.err) == (1, "", True)


def test_the_wrong_folder_is_pointed_out(tmp_path, put, labelled):
    assert str(labelled) in run("evaluate", tmp_path).err
    put("theirs/unrelated.png", NOTHING)
    assert "no mask for any" in run("evaluate", labelled, "--predictions", tmp_path / "theirs").err
    (labelled / "masks").rename(labelled / "labels")
    assert "has labels but no masks folder" in run("evaluate", labelled).err
