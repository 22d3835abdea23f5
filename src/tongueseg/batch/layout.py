"""Where things lie in a results folder."""

from enum import StrEnum

JOURNAL_NAME = "journal.sqlite"
TABLE_NAME = "results.csv"


class Kind(StrEnum):
    MASK = "mask"
    CUTOUT = "cutout"
    CROP = "crop"
    OVERLAY = "overlay"

    @property
    def folder(self) -> str:
        return f"{self}s"

    def path(self, name: str) -> str:
        """Relative to the results folder, for the photo that was given this name."""
        return f"{self.folder}/{name}{'.jpg' if self is Kind.OVERLAY else '.png'}"


class Status(StrEnum):
    OK = "ok"
    NO_TONGUE = "no_tongue"
    ERROR = "error"
