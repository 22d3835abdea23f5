"""Messages and progress bars."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tongueseg._utils.reporting import Advance, Reporter

CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f]")


def say(line: str, err: bool = False) -> None:
    """Print one line. Control characters in a file's name are shown, not obeyed."""
    shown = CONTROL_CHARACTERS.sub(lambda match: ascii(match[0])[1:-1], line)
    print(shown, file=sys.stderr if err else sys.stdout, flush=True)


def say_table(rows: list[list[str]]) -> None:
    """Aligned: the first column to the left, and the figures to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for title, *cells in rows:
        padded = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        say(f"  {title.ljust(widths[0])}  {'  '.join(padded)}")


@dataclass(frozen=True)
class Terminal(Reporter):
    """Results go to standard output; warnings and progress bars to standard error."""

    only_warnings: bool = False

    @property
    def shows_progress(self) -> bool:  # type: ignore[override]
        """Bars are drawn only on a terminal."""
        return sys.stderr.isatty()

    def say(self, line: str) -> None:
        if not self.only_warnings:
            say(line)

    def warn(self, line: str) -> None:
        say(f"warning: {line}", err=True)

    def fail(self, line: str) -> None:
        say(line, err=True)

    @contextmanager
    def progress(self, label: str, total: int | None) -> Iterator[Advance]:
        if not self.shows_progress:
            yield lambda: None
            return
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
            task = progress.add_task(label, total=total)
            yield lambda: progress.advance(task)
