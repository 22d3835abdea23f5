from pathlib import Path
from typing import Any

import click

from tongueseg.batch.layout import Kind
from tongueseg.cli import batch, labelled, options
from tongueseg.errors import MeasureError
from tongueseg.labels.format_names import Format
from tongueseg.measurement.settings import parse_settings


@click.command()
@batch.places
@click.option("--masks", type=options.EXISTING, help="Your own masks or labels, not the model's.")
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
    inputs: tuple[Path, ...],
    output: Path,
    masks: Path | None,
    label: tuple[str, ...],
    format: str | None,
    model: Path | None,
    accurate: bool,
    threads: int | None,
    device: str,
    cluster: str | None,
    **wishes: Any,
) -> None:
    """Write measurements.csv: zones, colour, shape, texture and photo quality.

    INPUTS are photos, or folders of them.
    """
    try:
        settings = parse_settings(**wishes)
    except MeasureError as error:
        raise click.UsageError(str(error)) from error

    from tongueseg.batch.planning import Request
    from tongueseg.batch.work import Setup

    photos = batch.photos_in(inputs, output, masks or output)
    label_for = None
    if masks:
        from tongueseg.labels.given import GivenMasks

        given = GivenMasks(masks, photos(), label, Format(format) if format else None)
        label_for, photos = given.label_for, given.photos
    request = Request(Setup.of(model, device, accurate), [Kind.MASK], settings, label_for)
    batch.run(photos, output, request, threads, cluster)
