"""From a path and the user's options to a checked set."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tongueseg._utils.reporting import Reporter, counted
from tongueseg.datasets import patients
from tongueseg.datasets.checking import Predictor, Visit, check
from tongueseg.datasets.dataset import Dataset, read_dataset
from tongueseg.errors import DataError, SettingError
from tongueseg.labels.classes import listed
from tongueseg.labels.format_names import Format

WARNINGS_SHOWN = 10
NO_SPLIT = "in no split"

AnyPath = str | os.PathLike[str]


@dataclass(frozen=True)
class SetOptions:
    """What a labelled set's files alone may not tell. Each is the command option of its name."""

    label: str | Sequence[str] = ()
    format: str | None = None
    photos: AnyPath | None = None
    patient_pattern: str | None = None
    patient_table: AnyPath | None = None
    patient_column: str = "patient"

    @property
    def classes(self) -> list[str]:
        """Those that the user calls the tongue."""
        return [self.label] if isinstance(self.label, str) else list(self.label)

    def read(self, data: AnyPath) -> Dataset:
        """Pair photos with labels and patients. No photo is opened yet."""
        if self.patient_pattern and self.patient_table:
            raise SettingError("give --patient-pattern or --patient-table, not both")
        if self.format not in (None, *Format):
            raise SettingError(f"the format must be one of {', '.join(Format)}")
        pattern = patients.compiled(self.patient_pattern or "")
        if not Path(data).exists():
            raise DataError(f"{data} does not exist")
        format, photos = Format(self.format) if self.format else None, self.photos
        dataset = read_dataset(Path(data), self.classes, format, Path(photos) if photos else None)
        if self.patient_table:
            table = patients.by_table(Path(self.patient_table), self.patient_column, dataset)
            patients.group_by_patient(dataset, table)
        elif self.patient_pattern:
            patients.group_by_patient(dataset, patients.by_pattern(pattern))
        return dataset


def require_sound(
    dataset: Dataset,
    predictor: Predictor,
    reporter: Reporter,
    against_model: bool = False,
    visit: Visit | None = None,
) -> list[Any]:
    """`check`, which then raises `DataError` on the set's errors, and warns of the rest."""
    visited = check(dataset, predictor, reporter, against_model, visit)
    dataset.stop_on_errors()
    for warning in [*dataset.adjustments.values(), *dataset.warnings[:WARNINGS_SHOWN]]:
        reporter.warn(warning)
    if (hidden := len(dataset.warnings) - WARNINGS_SHOWN) > 0:
        reporter.warn(f"and {hidden:,} more, which `tongueseg check` lists")
    return visited


def describe(dataset: Dataset) -> str:
    """One line on how the set was understood."""
    if not dataset.format:
        return f"{dataset.path} has no labels, so its photos count as having no tongue."
    line = f"{dataset.path}: {counted(len(dataset.samples), 'photo')}"
    if any(splits := Counter(sample.split for sample in dataset.samples)):
        line += f" ({', '.join(f'{n:,} {name or NO_SPLIT}' for name, n in splits.items())})"
    if dataset.is_results_folder:
        return f"{line}, with the outlines that this results folder holds."
    line += f", labelled as {dataset.format}"
    if dataset.classes:
        line += f", with the class {listed(dataset.classes)} as the tongue"
    return f"{line}."
