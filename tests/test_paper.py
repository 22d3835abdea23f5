import json
import shutil
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the train extra")

import tongueseg
from benchmarks.accuracy import evaluate_set
from paper import branches
from paper.__main__ import main
from paper.report import has_converged
from paper.rows import PAPER_RECIPE, PROTOCOLS, ROWS, TRUNK, Protocol, recipe_for
from tongueseg.training.optimisation import learning_rate
from tongueseg.training.recipe import read_recipe

ROOT = Path(__file__).parents[1]
WEIGHTS = ROOT / "paper/weights/bghnet.onnx"


def test_the_papers_protocol_is_its_recipe_with_a_poly_schedule():
    (phase,) = recipe_for(ROWS["bghnet"], PROTOCOLS["paper"]).phases
    assert [phase] == read_recipe(PAPER_RECIPE).phases
    assert learning_rate(phase, 0) == 0.01
    assert learning_rate(phase, phase.steps // 2) == pytest.approx(0.01 * 0.5**0.9)


def test_a_loss_that_still_falls_has_not_converged():
    assert has_converged({step: 1 + 0.5**step for step in range(15)})
    assert not has_converged({step: 0.9**step for step in range(15)})


def test_the_trained_network_is_small_and_runs_as_its_recipe_says():
    assert WEIGHTS.stat().st_size < 16_000_000
    spec = tongueseg.Segmenter(WEIGHTS).model.spec
    planned = read_recipe(WEIGHTS.with_suffix(".toml")).model_spec
    assert (spec.network, planned.network) == ("bghnet", "bghnet")
    assert spec.locate_shape((768, 576)) == planned.locate_shape((768, 576)) == (683, 512)


def test_the_trained_networks_iou(data):
    assert evaluate_set(tongueseg.Segmenter(WEIGHTS), data, "biohit").mean("iou") >= 0.977


def test_the_trained_network_says_when_there_is_no_tongue(data):
    segmenter, photos = tongueseg.Segmenter(WEIGHTS), sorted(data.glob("no-tongue/test/images/*"))
    assert photos
    assert [path.name for path in photos[::8] if segmenter.segment(path).found] == []


def test_the_trunk_starts_at_random_and_sees_only_the_controls_loss():
    trunk = read_recipe(WEIGHTS.with_name("trunk.toml"))
    assert (trunk.start_from, trunk.phases[-1].size) == ("random", 512)
    for phase in trunk.phases:
        assert {"final": [*phase.loss.final], "side": [*phase.loss.side]} == ROWS[TRUNK].loss


def test_the_docs_table_of_branches_is_that_of_the_committed_scores(tmp_path):
    scores = shutil.copytree(ROOT / "paper/results/branches", tmp_path / "branches")
    branches.main(["no-data", "no-trunk", "-o", str(scores)])
    table = (scores / "tables.md").read_text(encoding="utf-8")
    assert table in (ROOT / "docs/paper.md").read_text(encoding="utf-8")


def test_one_command_trains_scores_reports_and_resumes(tmp_path, put, drawing, truth, monkeypatch):
    for name, shift in (("train/{}/a", 0), ("test/{}/b", 20), ("test/{}/c", -20)):
        put(name.format("images") + ".jpg", np.roll(drawing, shift, axis=1))
        put(name.format("masks") + ".png", np.roll(truth, shift, axis=1))
    monkeypatch.setitem(PROTOCOLS, "reduced", Protocol(64, 105, "32-true"))
    monkeypatch.chdir(tmp_path)
    results = tmp_path / "runs/paper/reduced"

    main([".", "--rows", "lednet", "--no-report"])
    scored = (results / "lednet.json").stat().st_mtime_ns
    main([".", "--rows", "lednet"])
    assert (results / "lednet.json").stat().st_mtime_ns == scored
    iou = json.loads((results / "lednet.json").read_text())["means"]["iou"]
    assert iou > 0.5
    tables = (results / "tables.md").read_text(encoding="utf-8")
    assert f"| {iou:.4f} |" in tables
    assert "| U-Net | not run |" in tables
    assert (results / "accuracy-latency.png").exists()
    assert (tmp_path / "runs/paper-models/reduced/outlines.png").exists()

    monkeypatch.setattr(branches, "SEEDS", (1, 2))
    branches.main([".", "runs/paper-models/reduced/lednet", "--steps", "1"])
    folder = tmp_path / "runs/paper/branches"
    ious = [json.loads((folder / f"bce-{n}.json").read_text())["means"]["iou"] for n in (1, 2)]
    spread = f"| BCE alone | {np.mean(ious):.4f} ± {np.std(ious, ddof=1):.4f} |"
    assert spread in (folder / "tables.md").read_text(encoding="utf-8")
