from pathlib import Path
from typing import Any

import click

from tongueseg.cli import labelled, options
from tongueseg.cli.terminal import Terminal
from tongueseg.labels.format_names import WRITTEN_FORMATS, Format


@click.command()
@click.option(
    "--to",
    type=click.Choice([format.value for format in WRITTEN_FORMATS]),
    required=True,
    help="The format to write.",
)
@options.output("A new folder.")
@labelled.reading
def convert(data: Path, to: str, output: Path, **set_options: Any) -> None:
    """Write a set's tongue labels in another format, with copies of its photos."""
    from tongueseg.datasets import converting, loading
    from tongueseg.inference.segmenter import shipped_mask

    reading = loading.SetOptions(**set_options)
    converting.convert(data, reading, Format(to), output, shipped_mask, Terminal())
