import sys
from pathlib import Path
from typing import Any

import click

from tongueseg._utils.reporting import counted
from tongueseg.cli import labelled
from tongueseg.cli.terminal import Terminal, say


@click.command()
@labelled.reading
@labelled.patients
def check(data: Path, **set_options: Any) -> None:
    """Name each file of a labelled set that would spoil training or a score.

    DATA is a folder of labelled photos, or one file of labels.
    """
    from tongueseg.datasets import checking, loading
    from tongueseg.inference.segmenter import shipped_mask

    dataset = loading.SetOptions(**set_options).read(data)
    if dataset.samples:
        say(loading.describe(dataset))
    checking.check(dataset, shipped_mask, Terminal(), against_model=True)
    errors, warnings = dataset.all_errors, [*dataset.adjustments.values(), *dataset.warnings]
    for level, findings in (("warning", warnings), ("error", errors)):
        for finding in findings:
            say(f"{level}: {finding}")
    if empty := sum(sample.has_tongue is False for sample in dataset.samples):
        say(f"Labelled as having no tongue: {counted(empty, 'photo')}.")
    say(f"{counted(len(errors), 'error')}, {counted(len(warnings), 'warning')}.")
    sys.exit(1 if errors else 0)
