from pathlib import Path
from typing import Annotated

import typer

from tongueseg.cli import labelled
from tongueseg.cli.terminal import counted, progress_bar, say
from tongueseg.labels.format_names import Format


def convert(
    data: labelled.DataArgument,
    to: Annotated[Format, typer.Option(help="The format to write.")],
    output: Annotated[Path, typer.Option("--output", "-o", file_okay=False, help="A new folder.")],
    label: labelled.LabelOption = None,
    format: labelled.FormatOption = None,
    photos: labelled.PhotosOption = None,
) -> None:
    """Write a set's tongue labels in another format, with copies of its photos."""
    from tongueseg.labels import converting

    converting.refuse_if_taken(output)
    dataset = labelled.SetOptions(label, format, photos).read(data)
    if dataset.samples or dataset.errors or photos:
        labelled.require_sound(dataset)
        say(labelled.describe(dataset))
    else:
        say("None of the photos is here, so only the labels are converted.")
    with progress_bar("Converting", len(dataset.samples or dataset.unpaired)) as advance:
        converted = converting.convert(dataset, to, output, advance)
    if converted.ignored_lost:
        lost = counted(converted.ignored_lost, "label")
        say(f"warning: {to} has no 'ignore', so that became background in {lost}", err=True)
    say(f"Wrote {counted(converted.photos, 'label')} as {to} to {output}.")
