from pathlib import Path
from typing import Any

import click

from tongueseg.cli import labelled, options
from tongueseg.cli.terminal import counted, progress_bar, say
from tongueseg.labels.format_names import Format


@click.command()
@click.option("--to", type=labelled.FORMATS, required=True, help="The format to write.")
@options.output("A new folder.")
@labelled.reading
def convert(data: Path, to: str, output: Path, **reading: Any) -> None:
    """Write a set's tongue labels in another format, with copies of its photos."""
    from tongueseg.labels import converting

    converting.refuse_if_taken(output)
    dataset = labelled.SetOptions(**reading).read(data)
    if dataset.samples or dataset.errors or reading["photos"]:
        labelled.require_sound(dataset)
        say(labelled.describe(dataset))
    else:
        say("None of the photos is here, so only the labels are converted.")
    with progress_bar("Converting", len(dataset.samples or dataset.unpaired)) as advance:
        converted = converting.convert(dataset, Format(to), output, advance)
    if converted.ignored_lost:
        lost = counted(converted.ignored_lost, "label")
        say(f"warning: {to} has no 'ignore', so that became background in {lost}", err=True)
    say(f"Wrote {counted(converted.photos, 'label')} as {to} to {output}.")
