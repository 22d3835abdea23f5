"""A training run's folder: its checkpoints and its logs."""

import csv
from dataclasses import dataclass
from pathlib import Path

import torch

from tongueseg.errors import DataError
from tongueseg.nn import build
from tongueseg.spreadsheet import path_cell
from tongueseg.training.checkpoint import BEST_NAME, CHECKPOINT_NAME, Checkpoint
from tongueseg.training.recipe import Recipe
from tongueseg.training.splitting import Split

HARMLESS = {"precision", "checkpoint_every", "cached_photos", "minutes"}
HARMLESS |= {"workers", "processes", "machines"}


@dataclass(frozen=True)
class Progress:
    step: int
    steps: int  # how many there will be; an estimate if time is what ends the run
    loss: float
    learning_rate: float
    seconds: float  # of training so far
    seconds_per_step: float
    validation_iou: dict[str, float]  # by set


@dataclass(frozen=True)
class Run:
    folder: Path

    @property
    def last(self) -> Path:
        return self.folder / CHECKPOINT_NAME

    @property
    def best(self) -> Path:
        return self.folder / BEST_NAME

    @property
    def base(self) -> Path:
        """The trained weights that it began with, if it did."""
        return self.folder / "base.safetensors"

    @property
    def split_table(self) -> Path:
        return self.folder / "split.csv"

    def refuse_other(self, split: Split) -> None:
        table = self.split_table
        if self.last.exists() and table.exists() and table.read_bytes() != b"".join(split.table()):
            raise DataError(
                f"the photos, labels or split are not those in {table}: train into another folder"
            )

    def resume(self, recipe: Recipe) -> Checkpoint | None:
        if not self.last.exists():
            return None
        checkpoint = Checkpoint.load(self.last)
        done, wanted = (dict(r.up_to(checkpoint.position)) for r in (checkpoint.recipe, recipe))
        if changed := [key for key in done if key not in HARMLESS and done[key] != wanted[key]]:
            raise DataError(
                f"{self.last} was trained with different settings ({', '.join(changed)}): "
                "restore them to resume, or train into another folder"
            )
        return checkpoint

    def begin(self, recipe: Recipe) -> None:
        if recipe.start_from in ("imagenet", "random"):
            torch.manual_seed(recipe.seed)
            network = build(recipe.network, pretrained=recipe.start_from == "imagenet")
        else:
            base = Checkpoint.named(recipe.start_from)
            if base.recipe.network != recipe.network:
                raise DataError(
                    f"{recipe.start_from} holds a {base.recipe.network}, not a {recipe.network}"
                )
            Checkpoint(base.recipe, base.step, base.weights).save(self.base)
            network = base.network()
        self.best.unlink(missing_ok=True)
        Checkpoint(recipe, 0, network.state_dict()).save(self.last)

    def log(self, progress: Progress, sets: list[str]) -> None:
        row = {
            "step": progress.step,
            "seconds": round(progress.seconds, 1),
            "loss": round(progress.loss, 6),
            "learning_rate": float(f"{progress.learning_rate:.4g}"),
            **{path_cell(f"iou_{name}"): progress.validation_iou.get(name) for name in sets},
        }
        with (self.folder / "log.csv").open("a", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([row.values()] if file.tell() else [row, row.values()])
