from pathlib import Path

import click

from tongueseg.cli import options
from tongueseg.cli.terminal import say
from tongueseg.errors import needs_extra


@click.command()
@click.argument("checkpoint")
@options.output("The .onnx file to write.", options.NEW_FILE)
@click.option("--photos", type=options.FOLDER, required=True, help="Photos to check it on.")
@click.option(
    "--int8", is_flag=True, help="Make it faster and smaller, if its masks stay the same."
)
@click.option("--trainable", is_flag=True, help="Also write half-precision weights beside it.")
def export(checkpoint: str, output: Path, photos: Path, int8: bool, trainable: bool) -> None:
    """Turn a checkpoint, a run or "shipped" into one ONNX file, checked against PyTorch."""
    with needs_extra("train", "exporting"):
        from tongueseg.training.export.exporting import export_named

    say(export_named(checkpoint, output, photos, int8, trainable).describe(output))
