"""How long jobs tell their caller what they are doing."""

import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

Advance = Callable[[], None]  # moves a progress bar on by one


class Reporter:
    """Silent, but for Python warnings. The commands use a subclass that prints."""

    shows_progress = False  # whether counting the steps beforehand is worth its time

    def say(self, line: str) -> None:
        """Progress, or a result."""

    def warn(self, line: str) -> None:
        """Something that deserves a look, though the job goes on."""
        warnings.warn(line, stacklevel=2)

    def fail(self, line: str) -> None:
        """One item has failed, and the job goes on with the others."""
        self.warn(line)

    def progress(self, label: str, total: int | None) -> AbstractContextManager[Advance]:
        """Around a stage of `total` steps."""
        return nullcontext(lambda: None)


def counted(number: int, noun: str) -> str:
    """Such as "1 photo" or "1,200 photos"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def first_few(names: list[str], count: int = 10) -> str:
    """The first names of what may be a long list."""
    return ", ".join([*names[:count], "..."] if len(names) > count else names)
