"""The training loop, on Lightning Fabric."""

import logging
import math
import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import fmean

import cv2
import torch
from lightning_fabric import Fabric
from torch import nn

from tongueseg.errors import DataError
from tongueseg.files import write_pieces
from tongueseg.training.batches import Feed
from tongueseg.training.checkpoint import Checkpoint
from tongueseg.training.objective import step_loss
from tongueseg.training.optimisation import learning_rate, make_optimiser
from tongueseg.training.precision import keep_depthwise_in_float32, precision_for
from tongueseg.training.recipe import Recipe
from tongueseg.training.run import Progress, Run
from tongueseg.training.sampling import SampleStream
from tongueseg.training.splitting import Split
from tongueseg.training.validation import Validator

Report = Callable[[Progress], None]


def is_first_machine(recipe: Recipe) -> bool:
    return recipe.machines == 1 or os.environ.get("NODE_RANK", "0") == "0"


def train(recipe: Recipe, split: Split, folder: Path, report: Report) -> bool:
    """Train, or go on from the checkpoint in `folder`. False if there was nothing left to do.

    `report` is called after each checkpoint. With several processes it must be picklable.
    """
    run = Run(folder)
    start = run.resume(recipe)
    if is_first_machine(recipe):
        write_pieces(run.split_table, split.table())
    if start and recipe.position(start.step, start.seconds) >= recipe.steps:
        return False
    if not start and is_first_machine(recipe):
        run.begin(recipe)
    logging.getLogger("lightning_fabric").setLevel(logging.WARNING)
    fabric = Fabric(
        devices=recipe.processes,
        num_nodes=recipe.machines,
        strategy="ddp_spawn" if recipe.processes * recipe.machines > 1 else "auto",
        precision=precision_for(recipe.precision),
    )
    # Bound, not passed: Fabric rewrites its arguments, and fails on frozen ones.
    fabric.launch(partial(_train_process, recipe, split, run, report))
    return True


def _train_process(recipe: Recipe, split: Split, run: Run, report: Report, fabric: Fabric) -> None:
    cv2.setNumThreads(1)  # its pool would fight PyTorch's for the cores
    torch.backends.cudnn.benchmark = True  # every batch of a phase has one shape
    fabric.barrier()  # the first machine has written the checkpoint by now
    # Each process loads its own copy: tensors passed to them would share their memory.
    start = Checkpoint.load(run.last)
    network = _placed(start, fabric)
    model, optimiser = fabric.setup(network, make_optimiser(network, recipe, start.optimiser))
    original = None
    if any(phase.rehearsed for phase in recipe.phases):
        original = _placed(Checkpoint.load(run.base), fabric).eval()
    feed = Feed(SampleStream(split.training, recipe), recipe, fabric)
    step, seconds, losses = start.step, start.seconds, []
    with ExitStack() as stack:
        stack.callback(feed.close)
        keeper = _Keeper(recipe, split, run, stack) if fabric.is_global_zero else None
        began, since = time.monotonic() - seconds, seconds
        while (position := recipe.position(step, seconds)) < recipe.steps:
            phase, step_in_phase = recipe.phase_at(position)
            batch = feed.batch(step, phase)

            # For dropout: like the samples, it then does not depend on where a run was resumed.
            torch.manual_seed(hash((recipe.seed, step, fabric.global_rank)))
            network.train()
            rate = learning_rate(phase, step_in_phase)
            for group in optimiser.param_groups:
                group["lr"] = rate
            with fabric.autocast():
                loss = step_loss(model, original, batch, phase.loss)
            optimiser.zero_grad()
            fabric.backward(loss)
            if recipe.gradient_limit:
                fabric.clip_gradients(model, optimiser, max_norm=recipe.gradient_limit)
            optimiser.step()
            losses.append(loss.item())
            step, seconds = step + 1, time.monotonic() - began
            if not math.isfinite(losses[-1]):
                raise DataError(f"training diverged at step {step}: lower the learning rate")
            if recipe.minutes:  # one clock for all, or they would stop at different steps
                seconds = float(fabric.all_reduce(torch.tensor(seconds, device=fabric.device)))  # type: ignore[arg-type]

            phase_over = recipe.position(step, seconds) >= position - step_in_phase + phase.steps
            if step % recipe.checkpoint_every == 0 or phase_over:
                if keeper:
                    state = optimiser.state_dict()["state"]
                    checkpoint = Checkpoint(recipe, step, network.state_dict(), state, seconds)
                    pace = (seconds - since) / len(losses)
                    report(keeper.keep(checkpoint, network, fmean(losses), rate, pace))
                losses, since = [], seconds


def _placed(checkpoint: Checkpoint, fabric: Fabric) -> nn.Module:
    network: nn.Module = checkpoint.network().to(fabric.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if fabric.device.type == "cpu":
        keep_depthwise_in_float32(network)
    return network


class _Keeper:
    """The first process's work at each checkpoint: to validate, save and log."""

    def __init__(self, recipe: Recipe, split: Split, run: Run, stack: ExitStack) -> None:
        from torch.utils.tensorboard import SummaryWriter

        self._recipe, self._run, self._sets = recipe, run, list(split.validation)
        self._validator = Validator(split.validation, recipe)
        self._board = stack.enter_context(SummaryWriter(str(run.folder / "tensorboard")))
        self._best = Checkpoint.load(run.best).score if run.best.exists() else None

    def keep(
        self, checkpoint: Checkpoint, network: nn.Module, loss: float, rate: float, pace: float
    ) -> Progress:
        recipe, step, seconds = self._recipe, checkpoint.step, checkpoint.seconds
        scores = self._validator(network)
        if (
            scores
            and recipe.keep == "best"
            and (score := fmean(scores.values())) > (self._best or -1)
        ):
            self._best = score
            Checkpoint(recipe, step, checkpoint.weights, {}, seconds, score).save(self._run.best)
        checkpoint.save(self._run.last)
        steps = recipe.steps
        if recipe.minutes:
            steps = min(steps, step + max(math.ceil((60 * recipe.minutes - seconds) / pace), 0))
        progress = Progress(step, steps, loss, rate, seconds, pace, scores)
        self._run.log(progress, self._sets)
        curves = {"loss": loss, "learning_rate": rate} | {f"iou/{n}": s for n, s in scores.items()}
        for name, value in curves.items():
            self._board.add_scalar(name, value, step)
        self._board.flush()
        return progress
