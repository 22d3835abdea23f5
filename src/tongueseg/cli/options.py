"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

ModelOption = Annotated[
    Path | None,
    typer.Option(
        exists=True, help="An exported .onnx file or a training run. Default: the shipped model."
    ),
]


class Device(StrEnum):
    CPU = "cpu"
    CUDA = "cuda"


DeviceOption = Annotated[Device, typer.Option(help="cuda needs onnxruntime-gpu.")]
