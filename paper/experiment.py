"""Training and scoring one row."""

import json
from functools import partial

import cv2
import torch
from torch.utils.flop_counter import FlopCounterMode

from tongueseg._utils.files import write_atomically
from tongueseg.datasets.dataset import find_samples
from tongueseg.evaluation.metrics import METRICS
from tongueseg.evaluation.scoring import score_all
from tongueseg.geometry import frame_of, resample
from tongueseg.inference.model_spec import MODEL_NAME
from tongueseg.inference.runtime import Model
from tongueseg.nn import build
from tongueseg.training.checkpoint import Checkpoint
from tongueseg.training.export.exporting import export
from tongueseg.training.loop import train
from tongueseg.training.splitting import split_sets

COST_SIZE = 512  # the paper states costs at this size, whatever the protocol


def run_row(recipe, data, run):
    """Train or resume in `run`, and score the last checkpoint on the test photos."""
    log = run / "losses.json"
    split = split_sets(data / "train", recipe)
    train(recipe, split, run, partial(_log_loss, log))
    photos = [sample.open for sample in split.training["photos"][:2]]
    export(Checkpoint.load(run), run / MODEL_NAME, photos)
    model = Model(run, None, "cpu")
    scores = score_all(find_samples(data / "test"), lambda _, photo: raw_mask(model, photo.pixels))
    parameters, multiply_adds = cost_of(recipe.network)
    return {
        "parameters": parameters,
        "multiply_adds": multiply_adds,
        "means": {metric: round(scores.mean(metric), 5) for metric in METRICS},
        "losses": json.loads(log.read_text()),
        "per_photo": {
            metric: [round(photo.scores[metric], 4) for photo in scores.tongues]
            for metric in ("iou", "bf1_3")
        },
    }


def raw_mask(model, pixels):
    """The network's own answer at the photo's size, with no clean-up."""
    size = frame_of(pixels).size
    return cv2.resize(model.logits(resample(pixels, model.spec.locate_shape(size))), size) > 0


def cost_of(name):
    """A network's parameters, and its multiply-adds for one photo."""
    with torch.device("meta"):
        network = build(name).eval()
        with FlopCounterMode(display=False) as counter:
            network(torch.zeros(1, 3, COST_SIZE, COST_SIZE))
    return sum(p.numel() for p in network.parameters()), counter.get_total_flops() // 2


def _log_loss(log, progress):
    losses = json.loads(log.read_text()) if log.exists() else {}
    losses[str(progress.step)] = round(progress.loss, 5)
    write_atomically(log, json.dumps(losses).encode())
    print(
        f"{log.parent.name}: step {progress.step}/{progress.steps}, loss {progress.loss:.4f}, "
        f"{progress.seconds_per_step:.2f} s a step",
        flush=True,
    )
