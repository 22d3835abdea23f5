from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tongueseg.cli import options
from tongueseg.cli.terminal import say
from tongueseg.errors import needs_extra

if TYPE_CHECKING:
    from tongueseg.training.checkpoint import Checkpoint
    from tongueseg.training.export import Opener


@click.command()
@click.argument("checkpoint", type=options.EXISTING)
@options.output("The .onnx file to write.", options.NEW_FILE)
@click.option("--photos", type=options.FOLDER, required=True, help="Photos to check it on.")
@click.option(
    "--int8", is_flag=True, help="Make it faster and smaller, if its masks stay the same."
)
@click.option("--trainable", is_flag=True, help="Also write half-precision weights beside it.")
def export(checkpoint: Path, output: Path, photos: Path, int8: bool, trainable: bool) -> None:
    """Turn a checkpoint or a run into one ONNX file, checked against PyTorch."""
    weights = output.with_suffix(".safetensors")
    if output.suffix.lower() != ".onnx":
        raise click.BadParameter("the name must end in .onnx", param_hint="--output")
    if trainable and weights.exists():
        raise click.UsageError(f"{weights} exists, and may be a checkpoint: move it first")

    with needs_extra("train", "exporting"):
        from tongueseg.training.checkpoint import Checkpoint
    from tongueseg.photo import open_photo
    from tongueseg.photo.finding import find_photos

    loaded = Checkpoint.load(checkpoint)
    if trainable:
        loaded = loaded.for_shipping()  # so that both files hold the same numbers
    export_and_report(
        loaded, output, [partial(open_photo, p.path) for p in find_photos(photos)], int8
    )
    if trainable:
        loaded.save(weights)


def export_and_report(
    checkpoint: "Checkpoint", output: Path, photos: Sequence["Opener"], int8: bool = False
) -> None:
    with needs_extra("train", "exporting"):
        from tongueseg.training.export import export

    difference, agreement = export(checkpoint, output, photos, int8)
    if agreement is None:
        say(f"Wrote {output}. Its probabilities differ from PyTorch's by {difference:.1g} a pixel.")
    else:
        say(f"Wrote {output}. Its int8 masks agree with the float ones to IoU {agreement:.4f}.")
