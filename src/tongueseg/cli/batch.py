"""What `segment` and `measure` share."""

import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tongueseg._utils.reporting import counted, first_few
from tongueseg.cli import options
from tongueseg.cli.terminal import Terminal, say
from tongueseg.results.layout import MEASUREMENTS_NAME, TABLE_NAME, Kind, Status

if TYPE_CHECKING:
    from tongueseg.batch.running import MaskOptions
    from tongueseg.batch.study_table import StudyOptions
    from tongueseg.measurement.settings import Settings
    from tongueseg.results.updating import Summary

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
    click.option("--accurate/--no-accurate", default=None, help=options.ACCURATE_HELP),
    options.min_probability,
    click.option("--redo", is_flag=True, help="Replace the model's earlier outlines, not yours."),
    options.threads,
    options.device,
    click.option(
        "--cluster", metavar="ADDRESS", help="A Dask scheduler whose workers share paths."
    ),
)


def saving(offered: Sequence[Kind], default: str) -> options.Decorator:
    """The option `--save`, whose value is a list of `Kind`."""

    def parsed(_context: click.Context, _option: click.Parameter, text: str) -> list[Kind]:
        names = [name.strip().lower() for name in text.split(",")]
        if unknown := [name for name in names if name not in offered]:
            raise click.BadParameter(f"{unknown[0]!r} is not one of {', '.join(offered)}")
        return [*map(Kind, names)]

    help = f"Any of these, with commas: {', '.join(offered)}."
    return click.option("--save", default=default, callback=parsed, help=help)


def run(
    kinds: list[Kind],
    settings: Settings | None,
    masks: MaskOptions | None = None,
    study: StudyOptions | None = None,
    remeasure: bool = False,
    *,
    inputs: tuple[Path, ...],
    output: Path,
    redo: bool,
    threads: int | None,
    device: str,
    cluster: str | None,
    **model_options: Any,
) -> None:
    """The keyword arguments are the values of `places` and `running`."""
    from tongueseg.batch.running import run_batch
    from tongueseg.results.model_choice import ModelOptions
    from tongueseg.results.planning import Request

    started = time.perf_counter()
    request = Request(kinds, settings, ModelOptions(**model_options), device, redo, remeasure)
    summary = run_batch(inputs, output, request, Terminal(), masks, threads, cluster, study)
    statuses = summary.statuses
    say(
        f"{counted(statuses.total(), 'photo')} in {time.perf_counter() - started:.1f} s: "
        f"{statuses[Status.OK]:,} with a tongue, {statuses[Status.NO_TONGUE]:,} with no tongue, "
        f"{statuses[Status.ERROR]:,} failed."
    )
    for note in _notes(summary):
        say(note)
    say(f"Results: {output / (MEASUREMENTS_NAME if settings else TABLE_NAME)}")
    sys.exit(1 if statuses[Status.ERROR] or summary.others_failed else 0)


def _notes(summary: Summary) -> Iterator[str]:
    for count, noun, note in (
        (summary.unchanged, "photo", "{} had been done already."),
        (summary.statuses[Status.EXCLUDED], "photo", "{} had been excluded in review."),
        (summary.several, "photo", "{} showed several tongues; the largest was taken."),
        (summary.others_failed, "other photo", "{} in the results folder failed."),
        (summary.newly_corrected, "new correction", "Took in {}; every output now follows."),
        (summary.edited_files, "file", "Kept {} that you had edited."),
        (summary.withdrawn, "photo", "{} went back to the model's outline: its edit was deleted."),
        (summary.missing, "photo", "Marked as missing: {}, no longer at its place."),
        (
            summary.by_other_model,
            "outline",
            "Kept {} from an earlier model. To use the newer one, give --redo.",
        ),
        (
            summary.by_other_method,
            "photo",
            "Kept an earlier release's figures for {}: their coating is measured differently, and "
            "they have no grades. To measure all alike, give `measure --remeasure`.",
        ),
    ):
        if count:
            yield note.format(counted(count, noun))
    if summary.strays:
        yield f"These labels are for no photo of the folder: {first_few(summary.strays)}"
    for name in summary.held_back:
        yield f"{name} was left as it is, since some of its edits could not be taken in."
    for name, kept in summary.set_aside.items():
        yield f"Your own {name} is now {kept}."
