"""Options, and kinds of value, that several commands share."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Callable[..., None]], Callable[..., None]]

EXISTING = click.Path(exists=True, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
NEW_FOLDER = click.Path(file_okay=False, path_type=Path)
COUNT = click.IntRange(min=1)

model = click.option(
    "--model",
    type=EXISTING,
    help="An exported .onnx file or a training run. Default: the shipped model.",
)
accurate = click.option(
    "--accurate", is_flag=True, help="Slightly better outlines, in about six times the time."
)
device = click.option(
    "--device",
    type=click.Choice(["cpu", "cuda"]),
    default="cpu",
    help="cuda needs onnxruntime-gpu.",
)
threads = click.option(
    "--threads", type=COUNT, help="Photos at a time. Default: the cores, up to 8."
)


def output(help: str, kind: Any = NEW_FOLDER) -> Decorator:
    return click.option("--output", "-o", type=kind, required=True, help=help)


def together(*decorators: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, outer: outer(inner), reversed(decorators), command)
