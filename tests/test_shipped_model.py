"""The model card's promises, on real photos that the model never saw."""

from pathlib import Path

import numpy as np
import pytest

import tongueseg
from benchmarks.accuracy import AS_TAKEN, caught, evaluate_set, held_back, varied_scores


@pytest.fixture(scope="module")
def segmenter():
    return tongueseg.Segmenter()


@pytest.mark.parametrize(
    ("name", "least"), [("biohit", 0.974), ("closeup", 0.974), ("wild", 0.965)]
)
def test_iou(segmenter, data, name, least):
    assert evaluate_set(segmenter, data, name).mean("iou") >= least


def test_false_alarms(segmenter, data):
    assert len(evaluate_set(segmenter, data, "no-tongue").names("false_alarm")) <= 1


def test_hard_conditions_cost_little_and_bad_masks_come_last(data):
    varied = varied_scores(tongueseg.Segmenter(threads=1), *held_back(data))
    assert (varied[AS_TAKEN][0] < 0.9).sum() <= 1
    for title, (ious, _) in varied.items():
        most = 0.06 if title == "two stops too bright" else 0.011  # int8 varies by processor
        assert varied[AS_TAKEN][0].mean() - ious.mean() <= most, title
    found, worst = caught(*np.hstack(list(varied.values())))
    assert found > 0.4 * worst  # chance would find a tenth


def test_everyday_pictures_have_no_tongue(segmenter, formats):
    pictures = [path for path in (formats / "images").iterdir() if path.suffix != ".heic"]
    assert pictures
    assert [path.name for path in pictures if segmenter.segment(path).found] == []


def test_the_package_is_at_most_12_megabytes():
    files = Path(tongueseg.__file__).parent.rglob("*")
    assert sum(path.stat().st_size for path in files) <= 12_000_000
