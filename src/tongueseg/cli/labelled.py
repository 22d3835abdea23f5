"""What the commands that read a labelled set share."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tongueseg.cli import options
from tongueseg.cli.terminal import counted, progress_bar, say
from tongueseg.labels.format_names import Format

if TYPE_CHECKING:
    from tongueseg.labels.dataset import Dataset

WARNINGS_SHOWN = 10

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
    click.option("--patient-table", type=options.FILE, help="A CSV file of photos and patients."),
    click.option("--patient-column", default="patient", help="That table's column of patients."),
)


@dataclass(frozen=True)
class SetOptions:
    """The values of `reading` and `patients`."""

    label: tuple[str, ...]
    format: str | None
    photos: Path | None
    patient_pattern: str | None = None
    patient_table: Path | None = None
    patient_column: str = "patient"

    def read(self, data: Path) -> "Dataset":
        if self.patient_pattern and self.patient_table:
            raise click.UsageError("give --patient-pattern or --patient-table, not both")
        try:
            pattern = re.compile(self.patient_pattern or "")
        except re.error as error:
            raise click.BadParameter(str(error), param_hint="--patient-pattern") from error

        from tongueseg.labels import patients
        from tongueseg.labels.dataset import Reading, read_dataset

        dataset = read_dataset(
            data, Reading(self.label, Format(self.format) if self.format else None, self.photos)
        )
        if self.patient_table:
            table = patients.by_table(self.patient_table, self.patient_column, dataset)
            patients.group_by_patient(dataset, table)
        elif self.patient_pattern:
            patients.group_by_patient(dataset, patients.by_pattern(pattern))
        return dataset


def check_with_progress(dataset: "Dataset", against_model: bool) -> None:
    from tongueseg.labels.checking import check

    with progress_bar("Checking", len(dataset.samples)) as advance:
        check(dataset, against_model, advance)


def require_sound(dataset: "Dataset", against_model: bool = False) -> None:
    """Stop on the set's errors, and mention its warnings."""
    check_with_progress(dataset, against_model)
    dataset.stop_on_errors()
    for warning in dataset.warnings[:WARNINGS_SHOWN]:
        say(f"warning: {warning}", err=True)
    if (hidden := len(dataset.warnings) - WARNINGS_SHOWN) > 0:
        say(f"warning: and {hidden:,} more, which `tongueseg check` lists", err=True)


def describe(dataset: "Dataset") -> str:
    from tongueseg.labels.classes import listed

    if not dataset.format:
        return f"{dataset.path} has no labels, so its photos count as having no tongue."
    splits = Counter(sample.split for sample in dataset.samples)
    parts = ", ".join(f"{count:,} {split or 'in no split'}" for split, count in splits.items())
    return (
        f"{dataset.path}: {counted(len(dataset.samples), 'photo')}"
        + f" ({parts})" * any(splits)
        + f", labelled as {dataset.format}"
        + f", with the class {listed(dataset.classes)} as the tongue" * bool(dataset.classes)
        + "."
    )
