from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tongueseg.cli.terminal import say
from tongueseg.errors import needs_extra

if TYPE_CHECKING:
    from tongueseg.training.checkpoint import Checkpoint
    from tongueseg.training.export import Opener


def export(
    checkpoint: Annotated[
        Path, typer.Argument(exists=True, help="A checkpoint or a training run.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", dir_okay=False, help="The .onnx file to write.")
    ],
    photos: Annotated[
        Path,
        typer.Option(exists=True, file_okay=False, help="Photos to compare it with PyTorch on."),
    ],
    int8: Annotated[
        bool, typer.Option("--int8", help="Make it faster and smaller, if its masks stay the same.")
    ] = False,
    trainable: Annotated[
        bool, typer.Option("--trainable", help="Also write half-precision weights beside it.")
    ] = False,
) -> None:
    """Turn a checkpoint into one ONNX file, checked against PyTorch."""
    weights = output.with_suffix(".safetensors")
    if output.suffix.lower() != ".onnx":
        raise typer.BadParameter("the name must end in .onnx", param_hint="--output")
    if trainable and weights.exists():
        raise typer.BadParameter(f"{weights} exists, and may be a checkpoint: move it first")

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
