import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tongueseg.batch.layout import TABLE_NAME, Kind, Status
from tongueseg.cli.options import ModelOption
from tongueseg.cli.terminal import counted, progress_bar, say
from tongueseg.cores import default_workers

if TYPE_CHECKING:
    from tongueseg.batch.journal import Entry
    from tongueseg.batch.runner import Summary


def segment(
    inputs: Annotated[
        list[Path],
        typer.Argument(exists=True, readable=False, help="Photos, or folders of them."),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", file_okay=False, help="The results folder.")
    ],
    save: Annotated[
        str, typer.Option(help=f"What to write, separated by commas: {', '.join(Kind)}.")
    ] = "mask",
    model: ModelOption = None,
    threads: Annotated[
        int | None, typer.Option(min=1, help="Photos at a time. Default: the cores, up to 8.")
    ] = None,
) -> None:
    """Write a mask for every photo, and results.csv."""
    names = [name.strip().lower() for name in save.split(",")]
    if unknown := [name for name in names if name not in list(Kind)]:
        raise typer.BadParameter(
            f"{unknown[0]!r} is not one of {', '.join(Kind)}", param_hint="--save"
        )

    from tongueseg.batch.inputs import list_inputs
    from tongueseg.batch.runner import segment_all
    from tongueseg.segmenter import Segmenter

    started = time.perf_counter()
    photos = list_inputs(inputs, output.resolve())
    if not photos:
        raise typer.BadParameter(f"there are no photos in {', '.join(map(str, inputs))}")
    segmenter = Segmenter(model, threads=1)
    workers = threads or default_workers()
    with progress_bar("Segmenting", len(photos)) as advance:

        def report(entry: "Entry") -> None:
            if entry.answer and entry.answer.status == Status.ERROR:
                say(f"{entry.file}: {entry.answer.message}", err=True)
            advance()

        kinds = set(map(Kind, names))
        summary = segment_all(photos, output.resolve(), segmenter, kinds, workers, report)
    _summarise(summary, output, time.perf_counter() - started)
    raise typer.Exit(1 if summary.statuses[Status.ERROR] else 0)


def _summarise(summary: "Summary", output: Path, seconds: float) -> None:
    statuses = summary.statuses
    say(
        f"{counted(statuses.total(), 'photo')} in {seconds:.1f} s: "
        f"{statuses[Status.OK]:,} with a tongue, {statuses[Status.NO_TONGUE]:,} with no tongue, "
        f"{statuses[Status.ERROR]:,} failed."
    )
    if summary.unchanged:
        say(f"{counted(summary.unchanged, 'photo')} had been done already.")
    if summary.several:
        say(f"{counted(summary.several, 'photo')} showed several tongues; the largest was taken.")
    if summary.edited:
        say(f"Kept {counted(summary.edited, 'file')} that you had edited.")
    for name, kept in summary.moved.items():
        say(f"Your own {name} is now {kept.name}.")
    say(f"Results: {output / TABLE_NAME}")
