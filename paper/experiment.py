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
from tongueseg.nn import build
from tongueseg.training.checkpoint import Checkpoint
from tongueseg.training.loop import train
from tongueseg.training.splitting import split_sets
from tongueseg.training.validation import logits_of

COST_SIZE = 512  # the paper states costs at this size, whatever the protocol


def run_row(recipe, data, run):
    """Train or resume in `run`, and score the last checkpoint on the test photos."""
    log = run / "losses.json"
    train(recipe, split_sets(data / "train", recipe), run, partial(_log_loss, log))
    predict = raw_predictor(run)
    scores = score_all(find_samples(data / "test"), lambda _, photo: predict(photo.pixels))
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


def raw_predictor(run):
    """From a photo's pixels to the network's own mask at that size, with no clean-up."""
    checkpoint = Checkpoint.load(run)
    network = checkpoint.network().to("cuda" if torch.cuda.is_available() else "cpu")

    def predict(pixels):
        size = frame_of(pixels).size
        scaled = resample(pixels, checkpoint.model_spec.locate_shape(size))
        return cv2.resize(logits_of(network, scaled), size) > 0

    return predict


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


def write_json(path, content):
    write_atomically(path, json.dumps(content).encode() + b"\n")
