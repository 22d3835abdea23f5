import json
import os
import socket
import subprocess
import time
from functools import partial

import numpy as np
import pytest
from support import BLANK, command, iou, run, run_apart

import tongueseg
from tongueseg.inference.runtime import SHIPPED_MODEL
from tongueseg.io.photo import Photo

torch = pytest.importorskip("torch", reason="needs the train extra")

import onnx

from tongueseg.training.checkpoint import SHIPPED_CHECKPOINT, Checkpoint
from tongueseg.training.export import exporting as export
from tongueseg.training.export import quantising
from tongueseg.training.loop import train
from tongueseg.training.recipe import read_recipe
from tongueseg.training.run import Run
from tongueseg.training.splitting import split_sets

RECIPE = """
start_from = "random"
batch_size = 4
checkpoint_every = 5
validation_share = 0.25
{extra}
[inference]
locate_size = 64
refine_size = 96
min_confidence = 0.5
[[phases]]
size = 64
steps = {steps}
learning_rate = 5e-3
warmup_steps = 5
"""


@pytest.fixture
def photos(tmp_path, put, drawing, truth):
    for number in range(6):
        put(f"set/images/p{number}.jpg", np.roll(drawing, 30 * number, axis=1)[::3, ::3])
        put(f"set/masks/p{number}.png", np.roll(truth, 30 * number, axis=1)[::3, ::3])
    return tmp_path / "set"


@pytest.fixture
def recipe(tmp_path):
    def write(steps, extra=""):
        (tmp_path / "recipe.toml").write_text(RECIPE.format(steps=steps, extra=extra))
        return tmp_path / "recipe.toml"

    return write


def trained(photos, recipe, run, report=lambda progress: None):
    settings = read_recipe(recipe)
    train(settings, split_sets(photos, settings), run, report)
    return Checkpoint.load(run)


def same_weights(a, b):
    return all(torch.equal(a.weights[name], b.weights[name]) for name in a.weights)


def test_training_learns_and_its_model_runs(tmp_path, photos, recipe):
    done = run("train", photos, "--recipe", recipe(200), "-o", tmp_path / "run")
    assert done.code == 0, done.err
    assert "step 200/200" in done.out
    assert "validation IoU" in done.out
    assert tongueseg.Segmenter(tmp_path / "run").model.spec.refine_size == 96
    scored = run("evaluate", photos, "--model", tmp_path / "run/model.onnx", "--json")
    assert json.loads(scored.out)["iou"] > 0.8


@pytest.mark.parametrize("extra", ["", 'network = "enet"\noptimiser = "sgd"'])
def test_a_killed_run_resumes_to_the_same_weights(tmp_path, photos, recipe, extra):
    path = tmp_path / "killed/checkpoint.safetensors"
    arguments = "train", photos, "--recipe", recipe(40, extra), "-o", path.parent
    with subprocess.Popen(command(*arguments)) as process:
        while process.poll() is None and not (path.exists() and Checkpoint.load(path).step):
            time.sleep(0.02)
        process.kill()
    assert 0 < Checkpoint.load(path).step < 40
    resumed = trained(photos, recipe(40, extra), path.parent)
    assert same_weights(resumed, trained(photos, recipe(40, extra), tmp_path / "whole"))


def test_worker_processes_change_no_weight(tmp_path, photos, recipe):
    runs = [trained(photos, recipe(3, f"workers = {n}"), tmp_path / str(n)) for n in (0, 2)]
    assert same_weights(*runs)


def test_the_seed_matters(tmp_path, photos, recipe):
    runs = [trained(photos, recipe(2, f"seed = {n}"), tmp_path / str(n)) for n in (1, 2)]
    assert not same_weights(*runs)


def test_two_processes_in_mixed_precision(tmp_path, photos, recipe):
    settings = recipe(5, 'processes = 2\nprecision = "bf16-mixed"')
    done = run_apart("train", photos, "--recipe", settings, "-o", tmp_path / "run")
    assert done.code == 0, done.err
    assert done.out.count("step 5/5") == 1
    assert Checkpoint.load(tmp_path / "run").step == 5


def test_two_machines_share_one_run(tmp_path, photos, recipe):
    with socket.create_server(("127.0.0.1", 0)) as free:
        meeting = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1])}
    arguments = command("train", photos, "--recipe", recipe(10**6), "-o", tmp_path / "run")
    machines = [
        subprocess.Popen(
            [*arguments, "--machines", "2", "--minutes", "0.03"],
            env=os.environ | meeting | {"NODE_RANK": rank},
            stdout=subprocess.PIPE,
            text=True,
        )
        for rank in "10"
    ]
    second, first = (machine.communicate(timeout=300)[0] for machine in machines)
    assert [machine.returncode for machine in machines] == [0, 0]
    assert ("Wrote" in first, "Wrote" in second) == (True, False)
    assert 0 < Checkpoint.load(tmp_path / "run").step < 10**6


def test_a_run_is_not_resumed_with_other_settings_or_photos(tmp_path, put, photos, recipe, truth):
    def train_with(extra):
        return run("train", photos, "--recipe", recipe(2, extra), "-o", tmp_path / "run")

    assert train_with("").code == 0
    before = Checkpoint.load(tmp_path / "run")
    assert "different settings (seed)" in train_with("seed = 1").err
    put("set/masks/p0.png", np.roll(truth, 9, axis=0)[::3, ::3])
    assert "are not those in" in train_with("").err
    assert same_weights(before, Checkpoint.load(tmp_path / "run"))


def test_a_run_keeps_the_default_that_it_began_with(tmp_path, photos, recipe):
    path = recipe(1)
    path.write_text((plain := path.read_text()) + "augmentation = { box_error = 0.04 }")
    trained(photos, path, tmp_path / "run")
    path.write_text(plain)
    folder = Run(tmp_path / "run")
    assert folder.resume(folder.with_its_defaults(read_recipe(path))).step == 1


def test_training_goes_on_from_the_shipped_weights_if_they_fit(tmp_path, photos):
    recipe = tmp_path / "a.toml"
    recipe.write_text('start_from = "shipped"\nphases = [{ steps = 1, size = 64 }]\n')
    tuned, shipped = trained(photos, recipe, tmp_path / "run"), Checkpoint.load(SHIPPED_CHECKPOINT)
    moved = (tuned.weights["head.0.weight"] - shipped.weights["head.0.weight"]).abs().max()
    assert 0 < moved < 1e-3

    recipe.write_text(recipe.read_text() + 'network = "enet"')
    done = run("train", photos, "--recipe", recipe, "-o", tmp_path / "other")
    assert (done.code, "holds a bghnet-lite" in done.err) == (1, True)


def test_photos_without_masks_are_not_taken_for_negatives(tmp_path, put, recipe):
    put("bare/images/a.jpg")
    done = run("train", tmp_path / "bare", "--recipe", recipe(2), "-o", tmp_path / "run")
    assert (done.code, "no_tongue = true" in done.err) == (1, True)


def test_the_shipped_files_hold_one_model(tmp_path, put, drawing):
    for shift in (0, 50, 100, 150):
        put(f"photos/{shift}.jpg", np.roll(drawing, shift, axis=1))
    model, options = tmp_path / "a.onnx", ("--photos", tmp_path / "photos", "--trainable", "--int8")
    done = run("export", SHIPPED_CHECKPOINT, "-o", model, *options)
    assert (done.code, "int8 masks agree" in done.out) == (0, True), done.err
    assert iou(*(tongueseg.Segmenter(m).segment(drawing).mask for m in (model, None))) > 0.99
    assert same_weights(*map(Checkpoint.load, (tmp_path / "a.safetensors", SHIPPED_CHECKPOINT)))
    for path in (model, SHIPPED_MODEL):
        assert b"site-packages" not in path.read_bytes()
        tensors = map(onnx.numpy_helper.to_array, onnx.load(path).graph.initializer)
        assert max(abs(t.astype(int)).max() for t in tensors if t.dtype == np.int8) == 64


def test_int8_that_cannot_be_checked_or_differs_is_not_written(tmp_path, drawing, monkeypatch):
    checkpoint = Checkpoint.load(SHIPPED_CHECKPOINT)
    monkeypatch.setattr(quantising, "MIN_AGREEMENT", 1)
    for pixels, cause in ((BLANK, "at least two photos"), (drawing, "without --int8")):
        with pytest.raises(tongueseg.ModelError, match=cause):
            export.export(checkpoint, tmp_path / "a.onnx", [partial(Photo, pixels)] * 2, int8=True)
    assert not list(tmp_path.iterdir())


def test_a_model_that_differs_from_pytorch_is_not_written(tmp_path):
    checkpoint = Checkpoint.load(SHIPPED_CHECKPOINT)
    checkpoint.weights["head.0.bias"][:] = float("nan")
    with pytest.raises(tongueseg.ModelError, match="differs from PyTorch"):
        export.export(checkpoint, tmp_path / "a.onnx", [lambda: Photo(BLANK)])
    assert not list(tmp_path.iterdir())


def test_a_pickle_is_not_a_checkpoint(tmp_path):
    torch.save({"weights": torch.zeros(1)}, tmp_path / "a.pt")
    with pytest.raises(tongueseg.ModelError, match="cannot read the checkpoint"):
        Checkpoint.load(tmp_path / "a.pt")


def test_a_users_network_is_imported_for_a_recipe_and_never_for_a_checkpoint(photos, recipe):
    folder, marker = photos.parent, photos.parent / "imported"
    (folder / "theirs.py").write_text(
        f"import torch\nopen({str(marker)!r}, 'w').close()\n"
        "def network(): return torch.nn.Conv2d(3, 1, 3, padding=1)"
    )
    own = recipe(5, 'network = "theirs:network"\nprocesses = 2')
    done = run_apart("train", photos, "--recipe", own, "-o", folder / "run")
    assert done.code == 0, done.err
    assert tongueseg.Segmenter(folder / "run").model.spec.network == "theirs:network"
    marker.unlink()
    exporting = "export", folder / "run", "--photos", photos / "images", "-o", folder / "m.onnx"
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        for arguments in (exporting, ("train", photos, "-o", folder / "run")):
            assert "give a --recipe that names it" in run(*arguments).err
        assert not marker.exists()
        assert run(*exporting, "--recipe", own).code == 0
