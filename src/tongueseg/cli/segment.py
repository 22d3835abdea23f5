from typing import Any

import click

from tongueseg.cli import batch
from tongueseg.results.layout import MEASURED_KINDS, Kind


@click.command()
@batch.places
@batch.saving([kind for kind in Kind if kind not in MEASURED_KINDS], "mask")
@batch.running
def segment(save: list[Kind], **running: Any) -> None:
    """Write a mask for every photo, and results.csv.

    INPUTS are photos, or folders of them.
    """
    batch.run(save, None, **running)
