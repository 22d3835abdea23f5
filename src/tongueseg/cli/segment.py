from typing import Annotated

import typer

from tongueseg.batch.layout import MEASURED_KINDS, Kind
from tongueseg.cli import batch
from tongueseg.cli.options import Device, DeviceOption, ModelOption

OFFERED = [kind for kind in Kind if kind not in MEASURED_KINDS]


def segment(
    inputs: batch.InputsArgument,
    output: batch.OutputOption,
    save: Annotated[
        str, typer.Option(help=f"What to write, separated by commas: {', '.join(OFFERED)}.")
    ] = "mask",
    model: ModelOption = None,
    threads: batch.ThreadsOption = None,
    device: DeviceOption = Device.CPU,
    cluster: batch.ClusterOption = None,
) -> None:
    """Write a mask for every photo, and results.csv."""
    names = [name.strip().lower() for name in save.split(",")]
    if unknown := [name for name in names if name not in OFFERED]:
        raise typer.BadParameter(
            f"{unknown[0]!r} is not one of {', '.join(OFFERED)}", param_hint="--save"
        )

    from tongueseg.batch.planning import Request
    from tongueseg.batch.work import Setup

    photos = batch.photos_in(inputs, output)
    request = Request(Setup.of(model, device.value), set(map(Kind, names)))
    batch.run(photos, output, request, threads, cluster)
