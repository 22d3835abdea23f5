import csv
import re
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from support import BLANK, run

import tongueseg
from tongueseg.labels.dataset import find_samples
from tongueseg.labels.sample import Sample

torch = pytest.importorskip("torch", reason="needs the train extra")

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tongueseg.training import fine_tuning, sampling
from tongueseg.training.batches import Batch
from tongueseg.training.checkpoint import Checkpoint
from tongueseg.training.framing import Labelled
from tongueseg.training.objective import step_loss
from tongueseg.training.recipe import Loss, Phase, Recipe
from tongueseg.training.splitting import all_of, split_sets


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def lab(tmp_path, put, drawing, truth):
    """Five patients, in a lab that draws its outlines well inside the tongue's edge."""
    inside = cv2.erode(truth * np.uint8(255), np.ones((21, 21)))
    for number in range(10):
        name, shift = f"patient{number // 2}-{number % 2}", 24 * number - 120
        put(f"lab/{name}.jpg", np.roll(drawing, shift, axis=1)[::2, ::2])
        put(f"lab/{name}_mask.png", np.roll(inside, shift, axis=1)[::2, ::2])
    return tmp_path / "lab"


def test_fine_tuning_from_folder_to_verdict(tmp_path, put, lab, truth, monkeypatch):
    monkeypatch.setattr(fine_tuning, "STEPS_PER_PHOTO", 6)
    monkeypatch.setattr(fine_tuning, "BATCH_SIZE", 4)
    arguments = "train", lab, "-o", tmp_path / "run", "--patient-pattern", r"patient\d"
    done = run(*arguments)
    assert done.code == 0, done.err
    before, after = map(float, re.search(r"IoU, foreground +(\S+) +(\S+)", done.out).groups())
    assert after > before + 0.03
    assert all(words in done.out for words in ("left", "false alarms", "narrows"))
    assert not tongueseg.Segmenter(tmp_path / "run").segment(BLANK).found

    sides = {(row["file"][:8], row["side"]) for row in table(tmp_path / "run/split.csv")}
    assert sorted(side for _, side in sides) == ["training"] * 4 + ["validation"]
    log = table(tmp_path / "run/log.csv")
    best = max(log, key=lambda row: float(row["iou_photos"]))
    assert Checkpoint.load(tmp_path / "run").step == int(best["step"])
    board = EventAccumulator(str(tmp_path / "run/tensorboard")).Reload()
    assert [event.step for event in board.Scalars("loss")] == [int(row["step"]) for row in log]

    put("lab/patient0-0_mask.png", truth[::2, ::2])
    assert "train into another folder" in run(*arguments).err


def test_a_result_that_is_no_better_is_called_so(tmp_path, put, lab):
    for photo in lab.glob("*.jpg"):  # the model's own answers cannot be bettered
        put(f"lab/{photo.stem}_mask.png", tongueseg.segment(photo).mask)
    done = run("train", lab, "-o", tmp_path / "run", "--minutes", 0.02)
    assert (done.code, "is no better" in done.out) == (0, True)
    assert Checkpoint.load(tmp_path / "run/checkpoint.safetensors").step < 600


def test_a_faulty_or_tiny_set_is_not_trained_on(tmp_path, put, lab, truth):
    done = run("train", lab, "-o", tmp_path / "run", "--patient-pattern", "patient")
    assert (done.code, "different patients" in done.err) == (1, True)
    put("lab/patient0-0_mask.png", ~truth[::2, ::2])
    assert "patient0-0_mask.png: it is inverted" in run("train", lab, "-o", tmp_path / "run").err
    assert not (tmp_path / "run").exists()


def test_a_sets_own_split_is_kept(lab):
    splits = ["train"] * 6 + ["val"] * 3 + ["test"]
    samples = [replace(s, split=split) for s, split in zip(find_samples(lab), splits, strict=True)]
    split = split_sets(
        lab, Recipe(phases=[Phase(steps=1)], validation_share=0.9), lambda _: samples
    )
    assert (all_of(split.training), all_of(split.validation)) == (samples[:6], samples[6:9])


def test_a_large_set_is_covered_with_few_photos_in_memory(monkeypatch):
    reads = []

    def read(sample):
        reads.append(sample.name)
        return Labelled(BLANK[:64, :64], np.zeros((64, 64), np.uint8))

    monkeypatch.setattr(sampling, "read_reduced", read)
    phase = Phase(steps=1, size=64, random_crop={})
    sets = {"photos": [Sample(str(number), Path(), None) for number in range(200)]}
    stream = sampling.SampleStream(sets, Recipe(phases=[phase], cached_photos=20))
    for number in range(3200):
        stream.sample(number, phase)
    assert len(set(reads)) == 200
    assert len(reads) < 260


def test_ignored_pixels_teach_nothing(drawing, truth):
    network = Checkpoint.named("shipped").network()
    pixels, mask = drawing[::6, ::6], truth[::6, ::6] * np.uint8(255)
    ignored = np.zeros_like(mask)
    ignored[:, :64] = 255

    def loss(mask, ignored):
        return step_loss(network, None, Batch.of([Labelled(pixels, mask, ignored)]), Loss()).item()

    assert loss(mask, ignored) == loss(mask | ignored, ignored)
    assert loss(mask | ignored, None) > 3 * loss(mask, ignored)
