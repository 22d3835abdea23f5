"""What a study knows of its photos: the parts of their paths, and the rows of its own table."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tongueseg.labels.classes import folded
from tongueseg.results.entry import Entry
from tongueseg.results.journal import Journal

SETTING = "study"  # in the journal
PATIENT = "patient"


def groups_in(pattern: re.Pattern[str]) -> dict[str, int]:
    """Its named groups. Without any, its first group, or all that it matches, is the patient."""
    return dict(pattern.groupindex) or {PATIENT: min(pattern.groups, 1)}


def row_key(values: Iterable[str]) -> str:
    """The same whatever their case, and after a spreadsheet has made 7 or 7.0 of 007."""
    return "\n".join(re.sub(r"^0*(\d+)(\.0+)?$", r"\1", folded(value)) for value in values)


@dataclass(frozen=True)
class Study:
    """The fields' names are the journal's format."""

    pattern: str = ""
    titles: Sequence[str] = ()  # of the table's columns, as `measurements.csv` has them
    keys: Sequence[str] = ()  # the groups that find a photo's row; none if the table names photos
    rows: dict[str, list[str]] = field(default_factory=dict)  # by `row_key`, or by an entry's name

    @classmethod
    def stored_in(cls, journal: Journal) -> Study:
        """That of the last run that gave one."""
        return cls(**journal.setting(SETTING) or {})

    def store_in(self, journal: Journal) -> None:
        """For later runs, and for the review page."""
        journal.remember(SETTING, {name: getattr(self, name) for name in self.__match_args__})

    @cached_property
    def groups(self) -> dict[str, int]:
        """The pattern's, by name."""
        return groups_in(re.compile(self.pattern)) if self.pattern else {}

    @property
    def columns(self) -> dict[str, str]:
        """The titles and definitions of `cells`."""
        columns = dict.fromkeys(self.groups, "from the photo's path, by --patient-pattern")
        return columns | dict.fromkeys(self.titles, "from --patient-table")

    def parts(self, entry: Entry) -> dict[str, str]:
        """What each group matches in the photo's path; empty if the pattern does not match."""
        match = re.search(self.pattern, entry.file)
        return {name: match[n] or "" for name, n in self.groups.items()} if match else {}

    def key_of(self, entry: Entry) -> str | None:
        """Where its row would be in `rows`."""
        if not self.keys:
            return entry.name
        parts = self.parts(entry)
        return row_key(parts[key] for key in self.keys) if parts else None

    def cells(self, entry: Entry) -> list[str]:
        """Blank where nothing matches."""
        parts, row = self.parts(entry), self.rows.get(self.key_of(entry) or "")
        return [*(parts.get(name, "") for name in self.groups), *(row or [""] * len(self.titles))]
