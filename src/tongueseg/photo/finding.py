"""The photos under a folder."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from tongueseg.files import is_clutter
from tongueseg.photo.formats import looks_like_photo


class Found(NamedTuple):
    folder: Path
    name: str  # the path from `folder`, with forward slashes
    problem: str = ""  # why a subfolder could not be listed

    @property
    def path(self) -> Path:
        return self.folder / self.name


def find_photos(root: Path, skip: Callable[[Path], bool] = lambda _: False) -> Iterator[Found]:
    return find_files(root, looks_like_photo, skip)


def find_files(
    root: Path, wanted: Callable[[Path], bool], skip: Callable[[Path], bool]
) -> Iterator[Found]:
    """Depth first, in order of name. Links are followed, but never round in a circle."""

    def walk(folder: Path, prefix: str, above: frozenset[Path]) -> Iterator[Found]:
        if (real := folder.resolve()) in above:
            return
        try:
            with os.scandir(folder) as listing:
                entries = sorted((entry.is_dir(), entry.name) for entry in listing)
        except OSError as error:
            yield Found(root, prefix or ".", f"cannot list the folder: {error.strerror}")
            return
        for is_folder, name in entries:
            path = folder / name
            if is_clutter(name, is_folder) or skip(path):
                continue
            if is_folder:
                yield from walk(path, f"{prefix}{name}/", above | {real})
            elif wanted(path):
                yield Found(root, prefix + name)

    return walk(root, "", frozenset())
