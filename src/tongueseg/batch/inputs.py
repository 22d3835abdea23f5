"""The photos that a command line names."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from tongueseg._utils.files import is_clutter
from tongueseg.io.photo.finding import FoundFile, find_photos
from tongueseg.results.layout import JOURNAL_NAME, OUTPUT_FOLDERS


def find_inputs(inputs: Sequence[Path], passed_over: Sequence[Path]) -> Iterator[FoundFile]:
    """By absolute path. Results folders within an input are passed over too."""
    absolute = {path.resolve() for path in passed_over}

    def is_results(path: Path) -> bool:
        if not os.path.isdir(path):  # noqa: PTH112  Path.is_dir raises without permission
            return False
        if path.resolve() in absolute:
            return True
        parent = path.parent.resolve()
        return (
            path.name in OUTPUT_FOLDERS
            and parent not in absolute
            and (parent / JOURNAL_NAME).exists()
        )

    for given in inputs:
        if given.is_dir():
            yield from find_photos(given.resolve(), is_results)
        elif not is_clutter(given.name, folder=False):
            yield FoundFile(given.parent.resolve(), given.name)
