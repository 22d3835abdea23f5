"""What `segment` and `measure` share."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tongueseg.batch.layout import MEASUREMENTS_NAME, TABLE_NAME, Status
from tongueseg.cli import options
from tongueseg.cli.terminal import counted, progress_bar, say

if TYPE_CHECKING:
    from tongueseg.batch.journal import Answer, Entry
    from tongueseg.batch.planning import Request
    from tongueseg.batch.runner import Summary, Workers
    from tongueseg.photo.finding import Found

places = options.together(
    click.argument(
        "inputs",
        nargs=-1,
        required=True,
        type=click.Path(exists=True, readable=False, path_type=Path),
    ),
    options.output("The results folder."),
)
running = options.together(
    options.model,
    options.accurate,
    options.threads,
    options.device,
    click.option(
        "--cluster", metavar="ADDRESS", help="A Dask scheduler whose workers share paths."
    ),
)


def photos_in(inputs: tuple[Path, ...], *passed_over: Path) -> Callable[[], Iterator["Found"]]:
    """A function that lists them, since a million are not kept in memory."""
    from tongueseg.batch.inputs import find_inputs

    photos = partial(find_inputs, inputs, passed_over)
    if next(photos(), None) is None:
        raise click.UsageError(f"there are no photos in {', '.join(map(str, inputs))}")
    return photos


def run(
    photos: Callable[[], Iterator["Found"]],
    output: Path,
    request: "Request",
    threads: int | None,
    cluster: str | None,
) -> None:
    from tongueseg.batch.runner import run_all
    from tongueseg.parallel import in_order

    started = time.perf_counter()
    if cluster:
        from tongueseg.batch.cluster import cluster_workers
    else:
        request.setup.segmenter()  # a bad model or device stops the run before it writes
    local: Workers = partial(in_order, workers=threads)
    total = sum(1 for _ in photos()) if sys.stderr.isatty() else 0
    with (
        cluster_workers(cluster) if cluster else nullcontext(local) as workers,
        progress_bar("Measuring" if request.settings else "Segmenting", total) as advance,
    ):

        def report(entry: "Entry", answer: "Answer") -> None:
            if answer.status == Status.ERROR:
                say(f"{entry.file}: {answer.message}", err=True)
            advance()

        summary = run_all(photos(), output.resolve(), request, workers, report)
    _summarise(summary, time.perf_counter() - started)
    say(f"Results: {output / (MEASUREMENTS_NAME if request.settings else TABLE_NAME)}")
    sys.exit(1 if summary.statuses[Status.ERROR] else 0)


def _summarise(summary: "Summary", seconds: float) -> None:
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
