"""A training run's folder: its checkpoints and its logs."""

import csv
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from tongueseg.errors import DataError
from tongueseg.io.spreadsheet import path_cell
from tongueseg.nn import build
from tongueseg.nn.classifier import TongueClassifier
from tongueseg.training.checkpoint import BEST_NAME, CHECKPOINT_NAME, Checkpoint
from tongueseg.training.recipe import Recipe
from tongueseg.training.splitting import Split

HARMLESS = {"precision", "checkpoint_every", "cached_photos", "minutes"}
HARMLESS |= {"workers", "processes", "machines"}


@dataclass(frozen=True)
class Progress:
    """What a run reports at each checkpoint."""

    step: int
    steps: int  # how many there will be; an estimate if time is what ends the run
    loss: float
    learning_rate: float
    seconds: float  # of training so far
    seconds_per_step: float
    validation_iou: dict[str, float]  # by set; empty in a classifier phase
    validation_accuracy: float | None = None  # the classifier's, in its phases


@dataclass(frozen=True)
class Run:
    """The folder, which need not exist yet."""

    folder: Path

    @property
    def last(self) -> Path:
        """The latest checkpoint."""
        return self.folder / CHECKPOINT_NAME

    @property
    def best(self) -> Path:
        """The checkpoint that validated best, if the recipe keeps one."""
        return self.folder / BEST_NAME

    @property
    def base(self) -> Path:
        """The trained weights that it began with, if it did."""
        return self.folder / "base.safetensors"

    @property
    def split_table(self) -> Path:
        """Which photos train, and which validate."""
        return self.folder / "split.csv"

    def mined(self, phase_index: int) -> Path:
        """The boxes that were mined at the start of a classifier phase."""
        return self.folder / f"mined-{phase_index}.json"

    def refuse_other(self, split: Split) -> None:
        """Raises `DataError` if the run began with other photos, labels or sides."""
        table = self.split_table
        if self.last.exists() and table.exists() and table.read_bytes() != b"".join(split.table()):
            raise DataError(
                f"the photos, labels or split are not those in {table}: train into another folder"
            )

    def with_its_defaults(self, recipe: Recipe) -> Recipe:
        """The recipe, with the `box_error` that the run has had where it names none.

        Release 0.3 had another default, and its runs must still resume.
        """
        begun = Checkpoint.load(self.last).recipe.phases if self.last.exists() else []
        phases = list(recipe.phases)
        for number, (phase, earlier) in enumerate(zip(phases, begun, strict=False)):
            if "box_error" not in phase.augmentation.model_fields_set:
                kept = {"box_error": earlier.augmentation.box_error}
                augmentation = phase.augmentation.model_copy(update=kept)
                phases[number] = phase.model_copy(update={"augmentation": augmentation})
        return recipe.model_copy(update={"phases": phases})

    def resume(self, recipe: Recipe) -> Checkpoint | None:
        """The latest checkpoint, if any. Raises `DataError` if the recipe would change the past."""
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
        """Write the checkpoint of step 0. A classifier comes along with the weights it suits."""
        classifier = {}
        if recipe.start_from in ("imagenet", "random"):
            torch.manual_seed(recipe.seed)
            network = build(recipe.network, pretrained=recipe.start_from == "imagenet")
        else:
            base = Checkpoint.named(recipe.start_from)
            if base.recipe.network != recipe.network:
                raise DataError(
                    f"{recipe.start_from} holds a {base.recipe.network}, not a {recipe.network}"
                )
            base.weights_only().save(self.base)
            network, classifier = base.network(), base.classifier
        if recipe.classifier_from:
            classifier = Checkpoint.named(recipe.classifier_from).classifier
            if not classifier:
                raise DataError(f"{recipe.classifier_from} holds no classifier")
        for stale in (self.best, *self.folder.glob("mined-*.json")):
            stale.unlink(missing_ok=True)
        Checkpoint(recipe, 0, network.state_dict(), classifier=classifier).save(self.last)

    def add_classifier(self, checkpoint: Checkpoint, recipe: Recipe) -> None:
        """Give the latest checkpoint a new classifier, for the first phase that trains one."""
        torch.manual_seed(recipe.seed)
        classifier = TongueClassifier(pretrained=recipe.start_from != "random")
        replace(checkpoint, classifier=classifier.state_dict()).save(self.last)

    def log(self, progress: Progress, sets: list[str]) -> None:
        """Add a row to `log.csv`, with a column for each of `sets`."""
        row = {
            "step": progress.step,
            "seconds": round(progress.seconds, 1),
            "loss": round(progress.loss, 6),
            "learning_rate": float(f"{progress.learning_rate:.4g}"),
            **{path_cell(f"iou_{name}"): progress.validation_iou.get(name) for name in sets},
        }
        with (self.folder / "log.csv").open("a", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([row.values()] if file.tell() else [row, row.values()])
