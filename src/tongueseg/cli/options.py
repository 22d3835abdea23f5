"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

ModelOption = Annotated[
    Path | None,
    typer.Option(
        exists=True, help="An exported .onnx file or a training run. Default: the shipped model."
    ),
]
