from pathlib import Path

import click

from tongueseg.batch.layout import MEASURED_KINDS, Kind
from tongueseg.cli import batch

OFFERED = [kind for kind in Kind if kind not in MEASURED_KINDS]


@click.command()
@batch.places
@click.option("--save", default="mask", help=f"Any of these, with commas: {', '.join(OFFERED)}.")
@batch.running
def segment(
    inputs: tuple[Path, ...],
    output: Path,
    save: str,
    model: Path | None,
    accurate: bool,
    threads: int | None,
    device: str,
    cluster: str | None,
) -> None:
    """Write a mask for every photo, and results.csv.

    INPUTS are photos, or folders of them.
    """
    names = [name.strip().lower() for name in save.split(",")]
    if unknown := [name for name in names if name not in OFFERED]:
        raise click.BadParameter(
            f"{unknown[0]!r} is not one of {', '.join(OFFERED)}", param_hint="--save"
        )

    from tongueseg.batch.planning import Request
    from tongueseg.batch.work import Setup

    photos = batch.photos_in(inputs, output)
    request = Request(Setup.of(model, device, accurate), set(map(Kind, names)))
    batch.run(photos, output, request, threads, cluster)
