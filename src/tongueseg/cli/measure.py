from pathlib import Path
from typing import Any

import click

from tongueseg.cli import batch, labelled, options
from tongueseg.errors import MeasureError
from tongueseg.labels.format_names import Format
from tongueseg.measurement.settings import parse_settings
from tongueseg.results.layout import Kind

SETTINGS = ("angle", "mirrored", "zones", "pixels_per_mm", "grey_card", "chart")


@click.command()
@batch.places
@click.option("--masks", type=options.EXISTING, help="Your own masks or labels, for any photos.")
@labelled.label
@labelled.format
@click.option("--angle", type=float, help="Degrees clockwise from upright. Default: found.")
@click.option("--mirrored", is_flag=True, help="The photos are mirror images: swap the sides.")
@click.option("--zones", metavar="TIP,ROOT,SIDE", help="Their shares. Default: 0.2,0.25,0.2.")
@click.option("--pixels-per-mm", type=float, help="The scale at the tongue.")
@click.option("--grey-card", metavar="X0,Y0,X1,Y1[,L]", help="A neutral area, and its lightness.")
@click.option("--chart", metavar="X,Y,...", help="A ColorChecker's corner patches, from the brown.")
@batch.running
def measure(
    masks: Path | None, label: tuple[str, ...], format: str | None, **arguments: Any
) -> None:
    """Write measurements.csv: zones, colour, shape, texture and photo quality.

    INPUTS are photos, or folders of them.
    """
    try:
        settings = parse_settings(*(arguments.pop(name) for name in SETTINGS))
    except MeasureError as error:
        raise click.UsageError(str(error)) from error

    from tongueseg.batch.running import MaskOptions

    own = MaskOptions(masks, label, Format(format) if format else None) if masks else None
    batch.run([Kind.MASK], settings, own, **arguments)
