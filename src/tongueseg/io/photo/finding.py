"""The photos under a folder."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tongueseg._utils.files import is_clutter
from tongueseg.io.photo.formats import looks_like_photo


class FoundFile(NamedTuple):
    """A file under an input folder."""

    folder: Path
    name: str  # the path from `folder`, with forward slashes
    problem: str = ""  # why a subfolder could not be listed

    @property
    def path(self) -> Path:
        """The path to open."""
        return self.folder / self.name


def find_photos(root: Path, skip: Callable[[Path], bool] = lambda _: False) -> Iterator[FoundFile]:
    """The photos under `root`, without the files and folders that `skip` is true of."""
    return find_files(root, looks_like_photo, skip)


def each_photo(photos: Iterable[Any] | str | os.PathLike[str]) -> Iterator[Any]:
    """The items of `photos`, with each folder replaced by the photos under it."""
    for item in [photos] if isinstance(photos, str | os.PathLike) else photos:
        if isinstance(item, str | os.PathLike) and Path(item).is_dir():
            yield from (found.path for found in find_photos(Path(item)))
        else:
            yield item


def find_files(
    root: Path, wanted: Callable[[Path], bool], skip: Callable[[Path], bool]
) -> Iterator[FoundFile]:
    """Depth first, in order of name. Links are followed, but never round in a circle."""

    def walk(folder: Path, prefix: str, above: frozenset[Path]) -> Iterator[FoundFile]:
        if (real := folder.resolve()) in above:
            return
        try:
            with os.scandir(folder) as listing:
                entries = sorted((_is_folder(entry), entry.name) for entry in listing)
        except OSError as error:
            yield FoundFile(root, prefix or ".", f"cannot list the folder: {error.strerror}")
            return
        for is_folder, name in entries:
            path = folder / name
            if is_clutter(name, is_folder) or skip(path):
                continue
            if is_folder:
                yield from walk(path, f"{prefix}{name}/", above | {real})
            elif wanted(path):
                yield FoundFile(root, prefix + name)

    return walk(root, "", frozenset())


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that leads to itself, or to somewhere forbidden
        return False
