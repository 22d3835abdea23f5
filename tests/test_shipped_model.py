"""The model card's promises, on real photos that the model never saw."""

from pathlib import Path

import numpy as np
import pytest
from support import iou

import tongueseg
from benchmarks.accuracy import AS_TAKEN, caught, evaluate_set, held_back, varied_scores
from tongueseg.inference.runtime import SHIPPED_GPU_NETWORK, Model


@pytest.fixture(scope="module")
def segmenter():
    return tongueseg.Segmenter()


@pytest.mark.parametrize(
    ("name", "least"), [("biohit", 0.973), ("closeup", 0.975), ("wild", 0.966)]
)
def test_iou(segmenter, data, name, least):
    assert evaluate_set(segmenter, data, name).mean("iou") >= least


def test_false_alarms(segmenter, data):
    scored = (evaluate_set(segmenter, data, name) for name in ("no-tongue", "look-alikes"))
    assert sum(len(evaluation.names("false_alarm")) for evaluation in scored) <= 1


def test_whole_faces(segmenter, data):
    assert len(evaluate_set(segmenter, data, "faces").names("missed")) <= 2


def test_the_gpus_network_is_the_shipped_one_in_float(segmenter, drawing):
    view = drawing[190:490, 240:540].copy()
    floating = Model(SHIPPED_GPU_NETWORK, 1, "cpu").logits(view)
    assert iou(floating > 0, segmenter.model.logits(view) > 0) > 0.99
    assert b"QuantizeLinear" not in SHIPPED_GPU_NETWORK.read_bytes()


def test_hard_conditions_cost_little_and_bad_masks_come_last(data):
    varied = varied_scores(tongueseg.Segmenter(threads=1), *held_back(data))
    assert (varied[AS_TAKEN][0] < 0.9).sum() <= 1
    for title, (ious, _) in varied.items():
        assert varied[AS_TAKEN][0].mean() - ious.mean() <= 0.011, title
        assert (ious < 0.5).sum() <= 1, title
    found, worst = caught(*np.hstack(list(varied.values())))
    assert found > 0.4 * worst  # chance would find a tenth


def test_everyday_pictures_have_no_tongue(segmenter, formats):
    pictures = [path for path in (formats / "images").iterdir() if path.suffix != ".heic"]
    assert pictures
    assert [path.name for path in pictures if segmenter.segment(path).found] == []


def test_the_package_is_at_most_16_megabytes():
    files = Path(tongueseg.__file__).parent.rglob("*")
    assert sum(path.stat().st_size for path in files if path.suffix != ".pyc") <= 16_000_000
