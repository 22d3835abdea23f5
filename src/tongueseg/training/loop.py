"""The training loop, on Lightning Fabric."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from lightning_fabric import Fabric
from torch import Tensor

from tongueseg.errors import DataError
from tongueseg.nn import build
from tongueseg.nn.losses import HybridLoss
from tongueseg.nn.preprocessing import normalise
from tongueseg.training.checkpoint import CHECKPOINT_NAME, SHIPPED_CHECKPOINT, Checkpoint
from tongueseg.training.optimisation import learning_rate, make_optimiser
from tongueseg.training.precision import keep_depthwise_in_float32
from tongueseg.training.recipe import Recipe
from tongueseg.training.sampling import SampleStream, Sets
from tongueseg.training.validation import validate


@dataclass(frozen=True)
class Progress:
    step: int
    steps: int
    loss: float
    seconds_per_step: float
    validation_iou: dict[str, float]  # by set


def train(
    recipe: Recipe, training: Sets, validation: Sets, run: Path, report: Callable[[Progress], None]
) -> Path:
    """Train, or go on from the checkpoint in `run`, and return the checkpoint's path.

    `report` is called after each checkpoint. With several processes it must be picklable.
    """
    path = run / CHECKPOINT_NAME
    start = _resume(path, recipe) if path.exists() else _begin(recipe)
    if start.step < recipe.steps:
        # Each process loads its own copy: tensors passed to them would share their memory.
        start.save(path)
        strategy = "ddp_spawn" if recipe.processes > 1 else "auto"
        fabric = Fabric(devices=recipe.processes, strategy=strategy, precision=recipe.precision)
        # Bound, not passed: Fabric rewrites its arguments, and fails on frozen ones.
        fabric.launch(partial(_train_process, recipe, training, validation, path, report))
    return path


def _begin(recipe: Recipe) -> Checkpoint:
    if recipe.start_from in ("imagenet", "random"):
        torch.manual_seed(recipe.seed)
        network = build(recipe.network, pretrained=recipe.start_from == "imagenet")
        return Checkpoint(recipe, 0, network.state_dict())
    path = SHIPPED_CHECKPOINT if recipe.start_from == "shipped" else Path(recipe.start_from)
    base = Checkpoint.load(path)
    if base.recipe.network != recipe.network:
        raise DataError(f"{path} holds a {base.recipe.network}, not a {recipe.network}")
    return Checkpoint(recipe, 0, base.network().state_dict())


def _resume(path: Path, recipe: Recipe) -> Checkpoint:
    checkpoint = Checkpoint.load(path)
    done, wanted = (dict(r.up_to(checkpoint.step)) for r in (checkpoint.recipe, recipe))
    harmless = {"precision", "checkpoint_every", "cached_photos"}
    if changed := [key for key in done if key not in harmless and done[key] != wanted[key]]:
        raise DataError(
            f"{path} was trained with different settings ({', '.join(changed)}): "
            "restore them to resume, or train into another folder"
        )
    return checkpoint


def _train_process(
    recipe: Recipe,
    training: Sets,
    validation: Sets,
    path: Path,
    report: Callable[[Progress], None],
    fabric: Fabric,
) -> None:
    cv2.setNumThreads(1)  # its pool would fight PyTorch's for the cores
    start = Checkpoint.load(path)
    network = start.network().to(fabric.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if fabric.device.type == "cpu":
        keep_depthwise_in_float32(network)
    model, optimiser = fabric.setup(network, make_optimiser(network, recipe, start.optimiser))
    stream = SampleStream(training, recipe)
    losses, since = [], time.monotonic()
    for step in range(start.step, recipe.steps):
        phase, step_in_phase = recipe.phase_at(step)
        numbers = range(step * recipe.batch_size, (step + 1) * recipe.batch_size)
        # For dropout: like the samples, it then does not depend on where a run was resumed.
        torch.manual_seed(hash((recipe.seed, step, fabric.global_rank)))
        batch = [stream.sample(n, phase) for n in numbers[fabric.global_rank :: fabric.world_size]]
        photos, masks = (_stack(part, fabric.device) for part in zip(*batch, strict=True))
        for group in optimiser.param_groups:
            group["lr"] = learning_rate(phase, step_in_phase)
        loss = HybridLoss(**dict(phase.loss))(model(normalise(photos)), masks[:, None] / 255)
        optimiser.zero_grad()
        fabric.backward(loss)
        if recipe.gradient_limit:
            fabric.clip_gradients(model, optimiser, max_norm=recipe.gradient_limit)
        optimiser.step()
        losses.append(loss.item())
        if not math.isfinite(losses[-1]):
            raise DataError(f"training diverged at step {step + 1}: lower the learning rate")

        due = (step + 1) % recipe.checkpoint_every == 0 or step_in_phase + 1 == phase.steps
        if due and fabric.is_global_zero:
            state = optimiser.state_dict()["state"]
            Checkpoint(recipe, step + 1, network.state_dict(), state).save(path)
            scores = validate(network, validation, recipe, fabric.device)
            pace = (time.monotonic() - since) / len(losses)
            report(Progress(step + 1, recipe.steps, float(np.mean(losses)), pace, scores))
        if due:
            losses, since = [], time.monotonic()


def _stack(arrays: tuple[np.ndarray, ...], device: torch.device) -> Tensor:
    return torch.from_numpy(np.stack(arrays)).to(device)
