"""The model card's promises, on real photos that the model never saw."""

from pathlib import Path

import pytest

import tongueseg
from benchmarks.accuracy import evaluate_set, varied_ious


@pytest.fixture(scope="module")
def segmenter():
    return tongueseg.Segmenter()


@pytest.mark.parametrize(
    ("name", "least"), [("biohit", 0.974), ("closeup", 0.974), ("wild", 0.965)]
)
def test_iou(segmenter, data, name, least):
    assert evaluate_set(segmenter, data, name).mean("iou") >= least


def test_false_alarms(segmenter, data):
    assert len(evaluate_set(segmenter, data, "no-tongue").names("false_alarm")) <= 2


def test_turned_and_small_tongues_are_found(segmenter, data):
    for title, ious in varied_ious(segmenter, data).items():
        assert (ious > 0.5).mean() >= 0.98, title


def test_everyday_pictures_have_no_tongue(segmenter, formats):
    pictures = [path for path in (formats / "images").iterdir() if path.suffix != ".heic"]
    assert pictures
    assert [path.name for path in pictures if segmenter.segment(path).found] == []


def test_the_package_is_at_most_12_megabytes():
    files = Path(tongueseg.__file__).parent.rglob("*")
    assert sum(path.stat().st_size for path in files) <= 12_000_000
