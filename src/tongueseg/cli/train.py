from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tongueseg.cli.export import export_and_report
from tongueseg.cli.terminal import say
from tongueseg.errors import needs_extra
from tongueseg.model_spec import MODEL_NAME

if TYPE_CHECKING:
    from tongueseg.training.loop import Progress


def train(
    data: Annotated[
        Path,
        typer.Argument(
            exists=True, file_okay=False, help="The folder that the recipe's sets are in."
        ),
    ],
    recipe: Annotated[Path, typer.Option(exists=True, dir_okay=False, help="A TOML recipe.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", file_okay=False, help="The run's folder.")
    ],
) -> None:
    """Train a network and export it. Run it again to resume."""
    with needs_extra("train", "training"):
        from tongueseg.training import loop
        from tongueseg.training.checkpoint import Checkpoint
        from tongueseg.training.recipe import read_recipe
        from tongueseg.training.sampling import split_sets

    settings = read_recipe(recipe)
    training, validation = split_sets(data, settings)
    sizes = [sum(map(len, sets.values())) for sets in (training, validation)]
    say(f"Training {settings.network} on {sizes[0]:,} photos; {sizes[1]:,} are held out.")
    checkpoint = loop.train(settings, training, validation, output, _report)
    photos = [sample.photo for samples in training.values() for sample in samples]
    export_and_report(Checkpoint.load(checkpoint), output / MODEL_NAME, photos)


def _report(progress: "Progress") -> None:
    left = timedelta(seconds=round((progress.steps - progress.step) * progress.seconds_per_step))
    scores = ", ".join(f"{name} {iou:.4f}" for name, iou in progress.validation_iou.items())
    say(
        f"step {progress.step}/{progress.steps}, {left} left, loss {progress.loss:.4f}"
        + f", validation IoU: {scores}" * bool(scores)
    )
