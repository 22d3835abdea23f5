import numpy as np
import pytest
from support import column, run

import tongueseg

pytest.importorskip("torch", reason="needs the train extra")

from tongueseg.training.signs.graded import Grade, read_grades


@pytest.fixture
def train(tmp_path, put, drawing):
    for number in range(14):
        put(f"in/{number}.jpg", np.roll(drawing, 5 * number, axis=1))
    (tmp_path / "r.toml").write_text("steps = 12\nbatch_size = 2\nlearning_rate = 1e-3")

    def trained(grade):
        lines = ["照片,cracks", *(f"{number}.jpg,{grade}" for number in range(15))]
        (tmp_path / "grades.csv").write_text("\n".join(lines), "utf-8-sig")
        options = "--grades", tmp_path / "grades.csv", "--recipe", tmp_path / "r.toml"
        return run("train-signs", tmp_path / "in", *options, "-o", tmp_path / "own.onnx")

    return trained


def test_a_labs_grades_reach_its_table(train, tmp_path):
    done, photo = train("无"), tmp_path / "in/0.jpg"
    assert done.code == 0, done.err
    assert "no photo was found for 1 row: 14.jpg" in done.err
    for options, grade in (((), "severe"), (("--signs-model", tmp_path / "own.onnx"), "none")):
        run("measure", photo, "-o", tmp_path / "out", *options)
        assert column(tmp_path / "out", "cracks", "measurements.csv") == {"0.jpg": grade}
    assert tongueseg.measure(photo, signs_model=tmp_path / "own.onnx")["cracks"] == "none"


def test_an_unknown_grade_is_named(train):
    assert "'some' is not a grade" in train("some").err


def test_a_table_as_pandas_or_a_person_writes_it(put, tmp_path):
    photo = put("in/a.jpg")
    (tmp_path / "g.csv").write_text("File;Cracks;Tooth Marks\na.jpg;2.0;Light\n")
    graded = read_grades(tmp_path / "g.csv", photo.parent, tongueseg.Reporter())
    assert graded == {photo: {"cracks": Grade(2), "tooth_marks": Grade(1)}}
