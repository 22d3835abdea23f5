"""The training loop, on Lightning Fabric."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from lightning_fabric import Fabric
from torch import Tensor, nn

from tongueseg.errors import DataError
from tongueseg.geometry import box_around, frame_of
from tongueseg.nn import build
from tongueseg.nn.losses import supervised_loss
from tongueseg.nn.preprocessing import normalise
from tongueseg.training.checkpoint import CHECKPOINT_NAME, SHIPPED_CHECKPOINT, Checkpoint
from tongueseg.training.framing import view
from tongueseg.training.precision import keep_depthwise_in_float32
from tongueseg.training.recipe import Phase, Recipe
from tongueseg.training.sampling import SampleStream, Sets, read_reduced

VALIDATION_PHOTOS = 40  # from each set, at each checkpoint


@dataclass(frozen=True)
class Progress:
    step: int
    steps: int
    loss: float
    seconds_per_step: float
    validation_iou: dict[str, float]  # by set, on crops around the labelled tongue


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


def learning_rate(phase: Phase, step: int) -> float:
    """A linear warm-up into a cosine decay."""
    warmth = min((step + 1) / (phase.warmup_steps + 1), 1)
    return phase.learning_rate * warmth * (1 + math.cos(math.pi * step / phase.steps)) / 2


def _begin(recipe: Recipe) -> Checkpoint:
    torch.manual_seed(recipe.seed)
    if recipe.start_from in ("imagenet", "random"):
        network = build(recipe.network, pretrained=recipe.start_from == "imagenet")
    else:
        shipped = recipe.start_from == "shipped"
        network = Checkpoint.load(
            SHIPPED_CHECKPOINT if shipped else Path(recipe.start_from)
        ).network()
    return Checkpoint(recipe, 0, network.state_dict())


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


def _optimiser(network: nn.Module, recipe: Recipe, start: Checkpoint) -> torch.optim.Optimizer:
    kernels = [p for p in network.parameters() if p.ndim > 1]
    scales_and_biases = [p for p in network.parameters() if p.ndim <= 1]
    groups: list[dict[str, Any]] = [
        {"params": kernels},
        {"params": scales_and_biases, "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(
        groups,
        betas=(0.9, 0.99),
        weight_decay=recipe.weight_decay,
        fused=True,
    )
    optimiser.load_state_dict(optimiser.state_dict() | {"state": start.optimiser})
    # The fused step pairs elements by their place in memory, and checkpoints do not keep layouts.
    for parameter, state in optimiser.state.items():
        for name, tensor in state.items():
            if tensor.ndim:
                state[name] = torch.empty_like(parameter).copy_(tensor)
    return optimiser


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
    model, optimiser = fabric.setup(network, _optimiser(network, recipe, start))
    stream = SampleStream(training, recipe)
    losses, since = [], time.monotonic()
    for step in range(start.step, recipe.steps):
        phase, step_in_phase = recipe.phase_at(step)
        numbers = range(step * recipe.batch_size, (step + 1) * recipe.batch_size)
        batch = [stream.sample(n, phase) for n in numbers[fabric.global_rank :: fabric.world_size]]
        photos, masks = (_stack(part, fabric.device) for part in zip(*batch, strict=True))
        for group in optimiser.param_groups:
            group["lr"] = learning_rate(phase, step_in_phase)
        loss = supervised_loss(model(normalise(photos)), masks[:, None] / 255)
        optimiser.zero_grad()
        fabric.backward(loss)
        fabric.clip_gradients(model, optimiser, max_norm=2.0)
        optimiser.step()
        losses.append(loss.item())

        due = (step + 1) % recipe.checkpoint_every == 0 or step_in_phase + 1 == phase.steps
        if due and fabric.is_global_zero:
            state = optimiser.state_dict()["state"]
            Checkpoint(recipe, step + 1, network.state_dict(), state).save(path)
            scores = _validate(network, validation, recipe, fabric.device)
            pace = (time.monotonic() - since) / len(losses)
            report(Progress(step + 1, recipe.steps, float(np.mean(losses)), pace, scores))
        if due:
            losses, since = [], time.monotonic()


def _stack(arrays: tuple[np.ndarray, ...], device: torch.device) -> Tensor:
    return torch.from_numpy(np.stack(arrays)).to(device)


@torch.no_grad()
def _validate(
    network: nn.Module, sets: Sets, recipe: Recipe, device: torch.device
) -> dict[str, float]:
    network.eval()
    scores: dict[str, list[float]] = {}
    for name, samples in sets.items():
        for sample in [sample for sample in samples if sample.mask][:VALIDATION_PHOTOS]:
            labelled = read_reduced(sample)
            if tongue := box_around(labelled[1]):
                window = tongue.grown(recipe.inference.margin, frame_of(labelled[1]))
                pixels, mask = view(labelled, window, recipe.inference.refine_size)
                found = network(normalise(_stack((pixels,), device)))[0, 0].cpu().numpy() > 0
                truth = mask > 127
                scores.setdefault(name, []).append((found & truth).sum() / (found | truth).sum())
    network.train()
    return {name: float(np.mean(values)) for name, values in scores.items()}
