"""Messages and progress bars."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f]")


def say(line: str, err: bool = False) -> None:
    """Print one line. Control characters in a file's name are shown, not obeyed."""
    shown = CONTROL_CHARACTERS.sub(lambda match: ascii(match[0])[1:-1], line)
    print(shown, file=sys.stderr if err else sys.stdout, flush=True)


def say_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for title, *cells in rows:
        padded = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        say(f"  {title.ljust(widths[0])}  {'  '.join(padded)}")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def progress_bar(label: str, total: int | None) -> Iterator[Callable[[], None]]:
    """Yields the function that moves the bar on by one. It is drawn only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(label, total=total)
        yield lambda: progress.advance(task)
