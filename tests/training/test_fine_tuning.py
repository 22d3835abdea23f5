import csv
import re
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from support import BLANK, run

import tongueseg
from tongueseg.datasets.dataset import find_samples
from tongueseg.datasets.sample import Sample
from tongueseg.evaluation.metrics import METRICS
from tongueseg.evaluation.scoring import Evaluation, Scored

torch = pytest.importorskip("torch", reason="needs the train extra")

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tongueseg.training import fine_tuning, pool, sampling
from tongueseg.training.augment.framing import Labelled
from tongueseg.training.batches import Batch
from tongueseg.training.checkpoint import Checkpoint
from tongueseg.training.comparison import Comparison, ModelScores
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
    assert "no verdict" in done.out  # from one patient
    tuned, shipped = (Checkpoint.named(n).classifier for n in (str(tmp_path / "run"), "shipped"))
    assert all(torch.equal(tuned[name], shipped[name]) for name in shipped)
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


def test_tongue_free_photos_train_the_classifier_too(tmp_path, put, lab, drawing, monkeypatch):
    monkeypatch.setattr(fine_tuning, "STEPS_PER_PHOTO", 2)
    monkeypatch.setattr(fine_tuning, "BATCH_SIZE", 4)
    for number in range(10):
        put(f"lab/no-tongue/{number}.jpg", drawing[:140, 60 * number : 60 * number + 200])
    trained = tongueseg.train(lab, tmp_path / "run")
    assert trained.comparison.verdict == "unclear"
    assert tongueseg.Segmenter(trained.model).segment(drawing).found
    tuned, shipped = (Checkpoint.named(n).classifier for n in (str(tmp_path / "run"), "shipped"))
    assert not all(torch.equal(tuned[name], shipped[name]) for name in shipped)


@pytest.mark.parametrize(
    ("patients", "gain", "verdict", "words"),
    [
        (12, 0.01, "better", "is better"),
        (12, -0.01, "worse", "is worse"),
        (3, 0.01, "unclear", "no verdict"),
    ],
)
def test_the_verdict(patients, gain, verdict, words):
    def scores(level):
        samples = [Sample(str(n), Path(), None, group=str(n % patients)) for n in range(24)]
        scored = [Scored(sample, True, dict.fromkeys(METRICS, level)) for sample in samples]
        return ModelScores(Evaluation(scored), level, 0, 0)

    comparison = Comparison(scores(0.9), scores(0.9 + gain))
    assert comparison.verdict == verdict
    assert words in next(comparison.conclusions())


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

    monkeypatch.setattr(pool, "read_reduced", read)
    phase = Phase(steps=1, size=64, random_crop={})
    sets = {"photos": [Sample(str(number), Path(), None) for number in range(200)]}
    stream = sampling.SampleStream(pool.PhotoPool(sets, Recipe(phases=[phase], cached_photos=20)))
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
