"""The options of the commands that read a labelled set."""

import click

from tongueseg.cli import options
from tongueseg.labels.format_names import Format

label = click.option(
    "--label", multiple=True, help="The tongue's class, if its name does not tell. May be repeated."
)
FORMATS = click.Choice([format.value for format in Format])
format = click.option(
    "--format", type=FORMATS, help="The labels to read, if there are several kinds."
)
reading = options.together(
    click.argument("data", type=options.EXISTING),
    label,
    format,
    click.option("--photos", type=options.FOLDER, help="The photos, if not with the labels."),
)
patients = options.together(
    click.option(
        "--patient-pattern", help="A regular expression that finds the patient in a path."
    ),
    click.option(
        "--patient-table", type=options.FILE, help="A CSV or Excel file of photos and patients."
    ),
    click.option("--patient-column", default="patient", help="That table's column of patients."),
)
