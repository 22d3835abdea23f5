"""The first process's work at each checkpoint: to validate, save and log."""

import math
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from statistics import fmean

from torch import nn

from tongueseg.training.checkpoint import Checkpoint
from tongueseg.training.recipe import Recipe
from tongueseg.training.run import Progress, Run
from tongueseg.training.splitting import Split
from tongueseg.training.validation import Validator

Report = Callable[[Progress], None]


class Keeper:
    """Keeps a run's checkpoints, `log.csv` and TensorBoard files, and reports progress."""

    def __init__(
        self, recipe: Recipe, split: Split, run: Run, report: Report, stack: ExitStack
    ) -> None:
        from torch.utils.tensorboard import SummaryWriter

        self._recipe, self._run, self._report = recipe, run, report
        self._sets = list(split.validation)
        self._validator = Validator(split.validation, recipe)
        self._board = stack.enter_context(SummaryWriter(str(run.folder / "tensorboard")))
        self._best_score = Checkpoint.load(run.best).score if run.best.exists() else None

    def keep(
        self, checkpoint: Checkpoint, network: nn.Module, loss: float, rate: float, pace: float
    ) -> None:
        """`rate` is the learning rate, and `pace` the seconds that a step takes."""
        recipe, run, step, seconds = self._recipe, self._run, checkpoint.step, checkpoint.seconds
        ious, accuracy = {}, None
        if checkpoint.last_trained == "classifier":
            accuracy = self._validator.accuracy(network)
            if run.best.exists():
                replace(Checkpoint.load(run.best), classifier=checkpoint.classifier).save(run.best)
        elif (ious := self._validator.ious(network)) and recipe.keep == "best":
            score = fmean(ious.values())
            if score > (self._best_score or -1):
                self._best_score = score
                replace(checkpoint, optimiser={}, score=score).save(run.best)
        checkpoint.save(run.last)

        steps = recipe.steps
        if recipe.minutes:
            steps = min(steps, step + max(math.ceil((60 * recipe.minutes - seconds) / pace), 0))
        progress = Progress(step, steps, loss, rate, seconds, pace, ious, accuracy)
        run.log(progress, self._sets)
        curves = {"loss": loss, "learning_rate": rate, "classifier_accuracy": accuracy}
        for name, value in (curves | {f"iou/{name}": iou for name, iou in ious.items()}).items():
            if value is not None:
                self._board.add_scalar(name, value, step)
        self._board.flush()
        self._report(progress)
