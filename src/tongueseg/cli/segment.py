from typing import Any

import click

from tongueseg.cli import batch
from tongueseg.results.layout import MEASURED_KINDS, Kind

OFFERED = [kind for kind in Kind if kind not in MEASURED_KINDS]


@click.command()
@batch.places
@click.option("--save", default="mask", help=f"Any of these, with commas: {', '.join(OFFERED)}.")
@batch.running
def segment(save: str, **running: Any) -> None:
    """Write a mask for every photo, and results.csv.

    INPUTS are photos, or folders of them.
    """
    names = [name.strip().lower() for name in save.split(",")]
    if unknown := [name for name in names if name not in OFFERED]:
        raise click.BadParameter(
            f"{unknown[0]!r} is not one of {', '.join(OFFERED)}", param_hint="--save"
        )
    batch.run([*map(Kind, names)], None, None, **running)
