"""Grades, the axis on a face, and charts that are looked for."""

import csv

import cv2
import numpy as np
import pytest

import tongueseg
from benchmarks.signs import CHANGES, auc, figures_of
from benchmarks.variations import DEGRADATIONS
from tongueseg.io.photo import open_photo


@pytest.fixture(scope="module")
def graded(data):
    """Training photos: this guards the path to the network, and does not measure it."""
    with (data / "signs/train/grades.csv").open(encoding="utf-8", newline="") as file:
        table = list(csv.DictReader(file))

    def paths(sign, grade):
        names = [row["file"] for row in table if row[sign] == grade][:8]
        return [data / "signs/train/images" / name for name in names]

    return paths


@pytest.mark.parametrize(
    ("sign", "evidence"), [("cracks", "crack_length_px"), ("tooth_marks", "tooth_mark_count")]
)
def test_severe_signs_are_told_from_none_with_their_evidence(graded, sign, evidence):
    severe, none = ([*map(figures_of, graded(sign, grade))] for grade in ("severe", "none"))
    for column in (f"{sign}_score", evidence):
        scores = (np.array([f[column] for f in group if f[sign]]) for group in (severe, none))
        assert auc(*scores) > 0.9


@pytest.mark.parametrize("change", CHANGES)
def test_a_score_hardly_follows_the_camera(graded, change):
    result = tongueseg.segment(graded("cracks", "severe")[0])
    before = tongueseg.measure(result)
    after = tongueseg.measure(*CHANGES[change](result.photo.pixels, result.mask))
    for score in ("cracks_score", "tooth_marks_score"):
        assert after[score] == pytest.approx(before[score], abs=0.25)


@pytest.mark.parametrize("flag", ["blurred", "too_small"])
def test_no_grade_is_given_where_it_cannot_be_told(graded, flag):
    result = tongueseg.segment(graded("cracks", "severe")[0])
    figures = tongueseg.measure(*DEGRADATIONS[flag](result.photo.pixels, result.mask))
    assert flag in figures["not_graded"]
    assert [figures[name] for name in ("cracks", "cracks_score", "crack_share")] == [None] * 3


@pytest.mark.parametrize("name", ["inside-1", "inside-2", "out"])
def test_a_hand_held_chart_is_found_and_undoes_a_cast(cases, name):
    result = tongueseg.segment(cases / f"handheld-chart/{name}.jpg")
    tinted = cv2.multiply(result.photo.pixels, (0.85, 0.95, 1, 0))
    plain, corrected = (
        tongueseg.measure(pixels, result.mask, reference=tongueseg.ColourChart())
        for pixels in (result.photo.pixels, tinted)
    )
    assert plain["correction_delta_e"] < plain["held_out_delta_e"] < 8
    assert corrected["tongue_a"] == pytest.approx(plain["tongue_a"], abs=2)
    assert plain["inside_mouth"] == name.startswith("inside")
    assert abs(plain["angle"]) < 30 or plain["angle_source"] == "assumed"


def test_a_photo_without_a_chart_is_not_passed_off_as_corrected(drawing, truth):
    with pytest.warns(UserWarning, match="no colour chart"):
        figures = tongueseg.measure(open_photo(drawing), truth, reference=tongueseg.ColourChart())
    assert (figures["chart_missing"], figures["retake"]) == (True, True)
    assert (figures["colour_corrected"], figures["held_out_delta_e"]) == (False, None)
