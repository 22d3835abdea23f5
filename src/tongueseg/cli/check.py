import sys
from pathlib import Path
from typing import Any

import click

from tongueseg.cli import labelled
from tongueseg.cli.terminal import counted, say


@click.command()
@labelled.reading
@labelled.patients
def check(data: Path, **reading: Any) -> None:
    """Name each file of a labelled set that would spoil training or a score.

    DATA is a folder of labelled photos, or one file of labels.
    """
    dataset = labelled.SetOptions(**reading).read(data)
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
    sys.exit(1 if errors else 0)
