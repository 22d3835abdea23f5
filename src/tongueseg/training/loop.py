"""The training loop, on Lightning Fabric."""

import logging
import math
import os
import time
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from statistics import fmean

import cv2
import torch
from lightning_fabric import Fabric

from tongueseg._utils.files import write_pieces
from tongueseg.errors import DataError
from tongueseg.nn import imported
from tongueseg.training.batches import batches
from tongueseg.training.checkpoint import Checkpoint
from tongueseg.training.keeper import Keeper, Report
from tongueseg.training.optimisation import learning_rate
from tongueseg.training.pool import PhotoPool
from tongueseg.training.precision import precision_for
from tongueseg.training.recipe import Recipe
from tongueseg.training.run import Run
from tongueseg.training.splitting import Split
from tongueseg.training.trainee import Trainee, stream_for


def is_first_machine(recipe: Recipe) -> bool:
    """Whether this is the machine that keeps the run's files."""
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
    may_import = imported.is_allowed(recipe.network)
    fabric.launch(partial(_train_process, recipe, split, run, report, may_import))
    return True


def _train_process(
    recipe: Recipe, split: Split, run: Run, report: Report, may_import: bool, fabric: Fabric
) -> None:
    if may_import:  # a spawned process has the first one's search path, and nothing else
        imported.allow(recipe.network)
    cv2.setNumThreads(1)  # its pool would fight PyTorch's for the cores
    torch.backends.cudnn.benchmark = True  # a phase's batches have one or two shapes
    pool = PhotoPool(split.training, recipe)
    with ExitStack() as stack:
        keeper = Keeper(recipe, split, run, report, stack) if fabric.is_global_zero else None
        while (start := _latest(run, recipe, fabric)) is not None:
            _train_phase(start, pool, run, keeper, fabric)


def _latest(run: Run, recipe: Recipe, fabric: Fabric) -> Checkpoint | None:
    """The checkpoint to go on from; None if the recipe is finished.

    Each process loads its own copy: tensors passed to them would share their memory.
    """
    fabric.barrier()  # the first process has written it by now
    start = Checkpoint.load(run.last)
    if (position := recipe.position(start.step, start.seconds)) >= recipe.steps:
        return None
    if recipe.phases[recipe.phase_at(position)[0]].trains != "classifier" or start.classifier:
        return start
    fabric.barrier()  # all have seen that there is none
    if fabric.is_global_zero:
        run.add_classifier(start, recipe)
    return _latest(run, recipe, fabric)


def _train_phase(
    start: Checkpoint, pool: PhotoPool, run: Run, keeper: Keeper | None, fabric: Fabric
) -> None:
    """From `start` to the end of the phase that it is in."""
    recipe, step, seconds = pool.recipe, start.step, start.seconds
    index, step_in_phase = recipe.phase_at(position := recipe.position(step, seconds))
    phase, first = recipe.phases[index], position - step_in_phase
    trainee = Trainee(start, recipe, phase, run, fabric)
    stream = stream_for(index, start, pool, run, fabric)
    began, since, losses = time.monotonic() - seconds, seconds, []
    with closing(batches(stream, phase, step, fabric)) as feed:
        while position < first + phase.steps:
            batch, rate = next(feed).to(fabric.device), learning_rate(phase, position - first)
            # For dropout: like the samples, it then does not depend on where a run was resumed.
            torch.manual_seed(hash((recipe.seed, step, fabric.global_rank)))
            losses.append(trainee.step(batch, rate))
            step, seconds = step + 1, time.monotonic() - began
            if not math.isfinite(losses[-1]):
                raise DataError(f"training diverged at step {step}: lower the learning rate")
            if recipe.minutes:  # one clock for all, or they would stop at different steps
                seconds = float(fabric.all_reduce(torch.tensor(seconds, device=fabric.device)))  # type: ignore[arg-type]
            position = recipe.position(step, seconds)
            if step % recipe.checkpoint_every == 0 or position >= first + phase.steps:
                if keeper:
                    pace = (seconds - since) / len(losses)
                    checkpoint = trainee.checkpoint(step, seconds)
                    keeper.keep(checkpoint, trainee.network, fmean(losses), rate, pace)
                losses, since = [], seconds
