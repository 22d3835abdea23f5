"""Joining a user's patient table to the photos of a results folder."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from tongueseg._utils.files import numbered
from tongueseg._utils.reporting import Reporter, counted, first_few
from tongueseg.datasets import photo_tables
from tongueseg.datasets.pairing import PhotoIndex
from tongueseg.datasets.patients import compiled, patient_ids
from tongueseg.datasets.photo_tables import Column, column_named
from tongueseg.errors import DataError, SettingError
from tongueseg.labels.classes import folded, listed
from tongueseg.results.entry import Entry
from tongueseg.results.journal import Journal
from tongueseg.results.measured import OWN_COLUMNS
from tongueseg.results.study import PATIENT, Study, groups_in, row_key


@dataclass(frozen=True)
class StudyOptions:
    """Each is the command's option of its name."""

    patient_pattern: str | None
    patient_table: Path | None
    patient_column: str


class StudyTable:
    """Reads the table at once, so that a bad one stops a run before it begins."""

    def __init__(self, options: StudyOptions, reporter: Reporter) -> None:
        self._options, self._reporter = options, reporter
        pattern, path = options.patient_pattern, options.patient_table
        self._groups = groups_in(compiled(pattern)) if pattern else {}
        if taken := OWN_COLUMNS.keys() & self._groups:
            raise SettingError(f"--patient-pattern's group {min(taken)!r} is a column already")
        self._columns = photo_tables.whole_table(path, options.patient_column) if path else []
        if path and (ids := column_named(self._columns, options.patient_column)):
            ids.cells[:] = patient_ids(ids, path)

    def join(self, journal: Journal) -> None:
        """Store the study in the journal, and report all that is left unmatched."""
        options, earlier = self._options, Study.stored_in(journal)
        study = Study(options.patient_pattern or earlier.pattern)
        if options.patient_table:
            study = self._with_table(study, options.patient_table, journal)
        elif set(earlier.keys) <= study.groups.keys():
            titles = _free_titles(earlier.titles, study.groups)
            study = replace(earlier, pattern=study.pattern, titles=titles)
        study.store_in(journal)
        off_pattern, without_row = [], []
        for entry in _present(journal):
            if study.pattern and not study.parts(entry):
                off_pattern.append(entry.file)
            elif study.rows and study.key_of(entry) not in study.rows:
                without_row.append(entry.file)
        self._warn("--patient-pattern does not match {}", off_pattern, "photo")
        self._warn("the patient table has no row for {}", without_row, "photo")

    def _with_table(self, study: Study, path: Path, journal: Journal) -> Study:
        columns = self._columns
        keys = self._key_columns(study)
        by_photo = [c for c in columns if photo_tables.holds_photos(c)]
        found = self._by_photo(by_photo or ([] if keys else columns), journal)
        if found:
            keys, kept = {}, [column for column in columns if column not in by_photo]
        elif keys:
            kept = [column for column in columns if column not in keys.values()]
            cells = zip(*(column.cells for column in keys.values()), strict=True)
            found = [(row, row_key(values)) for row, values in enumerate(cells)]
        else:
            raise DataError(
                f"{path} names none of the photos, and none of its columns, "
                f"{listed(c.title for c in columns)}, is a group of --patient-pattern: "
                "give that, and --patient-column"
            )
        rows: dict[str, list[str]] = {}
        labels = self._row_labels([*keys.values()] or by_photo or columns[:1])
        for row, key in found:
            values = [column.cells[row] for column in kept]
            if rows.setdefault(key, values) != values:
                raise DataError(
                    f"{path} has rows that differ for {labels[row]}. If they are visits, give "
                    "--patient-pattern a group with the name of that column"
                )
        titles = _free_titles([column.title for column in kept], study.groups)
        study = replace(study, titles=titles, keys=list(keys), rows=rows)
        used = {study.key_of(entry) for entry in _present(journal)}
        matched = {row for row, key in found if key in used}
        unmatched = [label for row, label in enumerate(labels) if row not in matched]
        self._warn("no photo matches {} of the patient table", unmatched, "row")
        return study

    def _key_columns(self, study: Study) -> dict[str, Column]:
        """By the name of the group that each is matched with."""
        patient = PATIENT if PATIENT in study.groups else next(iter(study.groups), "")
        named = {group: column_named(self._columns, group) for group in study.groups}
        if patient and (ids := column_named(self._columns, self._options.patient_column)):
            named[patient] = named[patient] if ids in named.values() else ids
        keys = {group: column for group, column in named.items() if column}
        return keys if patient in keys or PATIENT not in study.groups else {}

    @staticmethod
    def _by_photo(columns: Sequence[Column], journal: Journal) -> list[tuple[int, str]]:
        """Each row's number, with the name of a photo that it is about."""
        entries = [(e.file, e.source, e.name) for e in _present(journal)] if columns else []
        index = PhotoIndex((PurePath(file), source) for file, source, _ in entries)
        names = {source: name for _, source, name in entries}
        return [(row, names[photo]) for row, photo in photo_tables.photos_by_row(columns, index)]

    @staticmethod
    def _row_labels(columns: Sequence[Column]) -> list[str]:
        rows = zip(*(column.cells for column in columns), strict=True)
        return [" ".join(filter(None, cells)) or "(blank)" for cells in rows]

    def _warn(self, finding: str, names: list[str], noun: str) -> None:
        if names:
            self._reporter.warn(f"{finding.format(counted(len(names), noun))}: {first_few(names)}")


def _present(journal: Journal) -> Iterable[Entry]:
    return (entry for entry in journal.entries() if not entry.missing)


def _free_titles(titles: Sequence[str], groups: Iterable[str]) -> list[str]:
    """A title that the table of figures has already gets "table_" in front."""
    ours = {*map(folded, [*OWN_COLUMNS, *groups])}
    free: list[str] = []
    for title in titles:
        wanted = f"table_{title}" if not title or folded(title) in ours else title
        free.append(next(name for name in numbered(wanted) if name not in free))
    return free
