from pathlib import Path
from typing import Annotated

import typer

from tongueseg.batch.layout import Kind
from tongueseg.cli import batch
from tongueseg.cli.labelled import FormatOption, LabelOption
from tongueseg.cli.options import Device, DeviceOption, ModelOption
from tongueseg.errors import MeasureError
from tongueseg.measurement.settings import parse_settings


def measure(
    inputs: batch.InputsArgument,
    output: batch.OutputOption,
    masks: Annotated[
        Path | None,
        typer.Option(exists=True, help="Your own masks or labels, in place of the model's."),
    ] = None,
    label: LabelOption = None,
    format: FormatOption = None,
    angle: Annotated[
        float | None, typer.Option(help="Degrees clockwise from upright. Default: found.")
    ] = None,
    mirrored: Annotated[
        bool, typer.Option("--mirrored", help="The photos are mirror images: swap the sides.")
    ] = False,
    zones: Annotated[
        str | None, typer.Option(metavar="TIP,ROOT,SIDE", help="Default: 0.2,0.25,0.2.")
    ] = None,
    pixels_per_mm: Annotated[float | None, typer.Option(help="The scale at the tongue.")] = None,
    grey_card: Annotated[
        str | None,
        typer.Option(metavar="X0,Y0,X1,Y1[,L]", help="A neutral area, and its lightness if known."),
    ] = None,
    chart: Annotated[
        str | None,
        typer.Option(
            metavar="X,Y,...", help="A ColorChecker's brown, bluish green, black and white patches."
        ),
    ] = None,
    model: ModelOption = None,
    threads: batch.ThreadsOption = None,
    device: DeviceOption = Device.CPU,
    cluster: batch.ClusterOption = None,
) -> None:
    """Write measurements.csv: zones, colour, shape, texture and photo quality."""
    try:
        settings = parse_settings(angle, mirrored, zones, pixels_per_mm, grey_card, chart)
    except MeasureError as error:
        raise typer.BadParameter(str(error)) from error

    from tongueseg.batch.planning import Request
    from tongueseg.batch.work import Setup

    photos = batch.photos_in(inputs, output, masks or output)
    label_for = None
    if masks:
        from tongueseg.labels.given import GivenMasks

        given = GivenMasks(masks, photos(), label or (), format)
        label_for, photos = given.label_for, given.photos
    request = Request(Setup.of(model, device.value), [Kind.MASK], settings, label_for)
    batch.run(photos, output, request, threads, cluster)
