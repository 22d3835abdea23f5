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

ACCURATE_HELP = "Slightly better outlines from a finer pass, in three to four times the time."

model = click.option(
    "--model", metavar="PATH", help='An exported .onnx file, a training run, or "shipped".'
)
accurate = click.option("--accurate", is_flag=True, help=ACCURATE_HELP)
min_probability = click.option(
    "--min-probability",
    type=click.FloatRange(0, 1),
    help="How sure it must be that it sees a tongue. Default: the model's threshold.",
)
signs_model = click.option(
    "--signs-model", type=FILE, help="Grade cracks and tooth marks by a file from train-signs."
)
device = click.option(
    "--device",
    type=click.Choice(["cpu", "cuda"]),
    default="cpu",
    help="cuda needs onnxruntime-gpu.",
)
port = click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, help="0 takes any free one."
)
threads = click.option(
    "--threads", type=COUNT, help="Photos at a time. Default: the cores, up to 8."
)


def output(help: str, kind: Any = NEW_FOLDER) -> Decorator:
    """The required option `--output`."""
    return click.option("--output", "-o", type=kind, required=True, help=help)


def together(*decorators: Decorator) -> Decorator:
    """Several options as one decorator, in this order."""
    return lambda command: reduce(lambda inner, outer: outer(inner), reversed(decorators), command)
