from pathlib import Path
from typing import Any

import click

from tongueseg.cli import batch, labelled, options
from tongueseg.errors import MeasureError
from tongueseg.labels.format_names import Format
from tongueseg.measurement.settings import parse_settings
from tongueseg.results.layout import MEASURED_PICTURES, Kind

SETTINGS = ("angle", "mirrored", "zones", "pixels_per_mm", "grey_card", "chart", "signs_model")
STUDY = ("patient_pattern", "patient_table", "patient_column")


@click.command()
@batch.places
@batch.saving([Kind.MASK, *MEASURED_PICTURES], "mask,zones,signs")
@labelled.patients
@click.option("--masks", type=options.EXISTING, help="Your own masks or labels, for any photos.")
@labelled.label
@labelled.format
@click.option("--angle", type=float, help="Degrees clockwise from upright. Default: found.")
@click.option("--mirrored", is_flag=True, help="The photos are mirror images: swap the sides.")
@click.option("--zones", metavar="TIP,ROOT,SIDE", help="Their shares. Default: 0.2,0.25,0.2.")
@click.option("--pixels-per-mm", type=float, help="The scale at the tongue.")
@click.option("--grey-card", metavar="X0,Y0,X1,Y1[,L]", help="A neutral area, and its lightness.")
@click.option(
    "--chart", metavar="auto|X,Y,...", help="Find a ColorChecker, or give its corner patches."
)
@options.signs_model
@click.option("--remeasure", is_flag=True, help="Replace an earlier release's figures.")
@batch.running
def measure(
    save: list[Kind],
    masks: Path | None,
    label: tuple[str, ...],
    format: str | None,
    **arguments: Any,
) -> None:
    """Write measurements.csv: colour, coating, cracks, tooth marks, shape and photo quality.

    INPUTS are photos, or folders of them.
    """
    try:
        settings = parse_settings(*(arguments.pop(name) for name in SETTINGS))
    except MeasureError as error:
        raise click.UsageError(str(error)) from error

    from tongueseg.batch.running import MaskOptions

    own = MaskOptions(masks, label, Format(format) if format else None) if masks else None
    pattern, table, column = map(arguments.pop, STUDY)
    study = None
    if pattern or table:
        from tongueseg.batch.study_table import StudyOptions

        study = StudyOptions(pattern, table, column)
    batch.run([Kind.MASK, *save], settings, own, study, **arguments)
