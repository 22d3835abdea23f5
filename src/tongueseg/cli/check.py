import typer

from tongueseg.cli import labelled
from tongueseg.cli.terminal import counted, say


def check(
    data: labelled.DataArgument,
    label: labelled.LabelOption = None,
    format: labelled.FormatOption = None,
    photos: labelled.PhotosOption = None,
    patient_pattern: labelled.PatientPatternOption = None,
    patient_table: labelled.PatientTableOption = None,
    patient_column: labelled.PatientColumnOption = "patient",
) -> None:
    """Name each file of a labelled set that would spoil training or a score."""
    options = labelled.SetOptions(
        label, format, photos, patient_pattern, patient_table, patient_column
    )
    dataset = options.read(data)
    if dataset.samples:
        say(labelled.describe(dataset))
    labelled.check_with_progress(dataset, against_model=True)
    errors, warnings = dataset.all_errors, dataset.warnings
    for level, findings in (("warning", warnings), ("error", errors)):
        for finding in findings:
            say(f"{level}: {finding}")
    if empty := sum(sample.has_tongue is False for sample in dataset.samples):
        say(f"Labelled as having no tongue: {counted(empty, 'photo')}.")
    say(f"{counted(len(errors), 'error')}, {counted(len(warnings), 'warning')}.")
    raise typer.Exit(1 if errors else 0)
