import base64
import csv
import json
from html.parser import HTMLParser
from io import BytesIO

import numpy as np
import pytest
from support import BLANK, iou, opened, run

import tongueseg

NOTHING = np.zeros(BLANK.shape[:2], bool)


@pytest.fixture
def labelled(tmp_path, put, truth):
    """One hit, one miss, one false alarm and one photo rightly without a tongue."""
    put("set/images/hit.png"), put("set/masks/hit.png", truth)
    put("set/images/miss.jpg", BLANK), put("set/masks/miss.png", truth[:480:2, :640:2])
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
    unnamed = {"scored": None}
    assert (
        scores(labelled, "--predictions", tmp_path / "out") | unnamed == scores(labelled) | unnamed
    )


def test_another_tools_masks(tmp_path, put, labelled, truth):
    put("theirs/hit.bmp", truth * np.uint8(255)), put("theirs/overlays/hit.jpg")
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
    put("theirs/unrelated.png", NOTHING)
    assert "no mask for any" in run("evaluate", labelled, "--predictions", tmp_path / "theirs").err
    assert "has no labels" in run("evaluate", tmp_path / "theirs").err
    (labelled / "masks").rename(labelled / "other")
    assert "has no labels" in run("evaluate", labelled).err


@pytest.mark.parametrize("format", ["voc", "yolo", "labelme", "coco", "label-studio"])
def test_predictions_in_any_format(tmp_path, labelled, format):
    run("convert", labelled, "--to", format, "-o", tmp_path / "theirs")
    found = scores(labelled, "--predictions", tmp_path / "theirs")
    assert (found["iou"] > 0.995, found["false_alarms"], found["unanswered_files"]) == (True, 0, [])


def test_of_a_detectors_results_the_surest_counts(tmp_path, labelled):
    run("convert", labelled, "--to", "coco", "-o", tmp_path / "coco")
    stored = json.loads((tmp_path / "coco/annotations/instances_default.json").read_bytes())
    results = [annotation | {"score": 0.9} for annotation in stored["annotations"]]
    results.append(results[0] | {"segmentation": [[0, 0, 99, 0, 99, 99]], "score": 0.01})
    (tmp_path / "results.json").write_text(json.dumps(results))
    assert scores(tmp_path / "coco", "--predictions", tmp_path / "results.json")["iou"] == 1


def test_only_held_out_photos_are_scored_unless_asked(tmp_path, put, drawing, truth):
    for number, split in enumerate(["train", "train", "train", "valid", "valid", "test"]):
        put(f"set/{split}/{number}.jpg", np.roll(drawing, 20 * number, axis=1))
        put(f"set/{split}/{number}_mask.png", np.roll(truth, 20 * number, axis=1))
    choices = [], ["--split", "val"], ["--split", "all"]
    assert [scores(tmp_path / "set", *choice)["count"] for choice in choices] == [1, 2, 6]


@pytest.fixture
def rivals(tmp_path, put, drawing, truth):
    """Five photos, with answers that are two pixels off and answers that are further off."""
    for number, name in enumerate(["=1+1", "<img src=x onerror=alert(1)>", "c", "d", "舌"]):
        mask = np.roll(truth, 20 * number, axis=1)
        put(f"set/images/{name}.jpg", np.roll(drawing, 20 * number, axis=1))
        put(f"set/masks/{name}.png", mask)
        put(f"near/{name}.png", np.roll(mask, 2, axis=0))
        put(f"far/{name}_pred.png", np.roll(mask, 5 + number, axis=0))
    return tmp_path / "set", "--predictions", tmp_path / "near", "--against", tmp_path / "far"


def test_a_paired_comparison(rivals):
    found = scores(*rivals)
    iou, hd95 = found["comparison"]["iou"], found["comparison"]["hd95"]
    assert iou["difference"] == pytest.approx(found["iou"] - found["against"]["iou"])
    assert 0 < iou["interval"][0] < iou["difference"] < iou["interval"][1]
    assert (found["hd95"], hd95["difference"]) == (2, -5)
    assert (iou["verdict"], hd95["verdict"], hd95["better_on"]) == ("better", "better", 5)
    assert scores(rivals[0], "--against", "shipped")["comparison"]["iou"]["verdict"] == "unclear"


def test_the_table_and_the_report_keep_names_as_text_and_show_only_mouths(tmp_path, rivals, truth):
    found = scores(*rivals, "--csv", tmp_path / "a.csv", "--report", tmp_path / "a.html")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["file"]: row for row in csv.DictReader(file)}
    assert (rows["./=1+1.jpg"]["hd95"], rows["舌.jpg"]["against_hd95"]) == ("2.0", "9.0")

    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(html := (tmp_path / "a.html").read_text(encoding="utf-8"))
    assert f"{found['iou']:.4f}" in html
    assert [tag for tag, _ in tags].count("svg") == 3
    sources = [attributes["src"] for _, attributes in tags if "src" in attributes]
    assert [source[:15] for source in sources] == ["data:image/jpeg"] * 5
    picture = opened(BytesIO(base64.b64decode(sources[0].split(",")[1])))
    label_line = np.argwhere(picture[..., 2] > picture[..., 0].astype(int) + 60)
    assert (np.ptp(label_line, axis=0) > 0.65 * np.array(picture.shape[:2])).all()
