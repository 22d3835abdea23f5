"""Finding files, and writing them so that none is ever seen half-written."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

PART_SUFFIX = ".part"
SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information")
SYSTEM_FILES = (".DS_Store", "Thumbs.db", "desktop.ini")


def is_clutter(name: str, folder: bool) -> bool:
    """Whether this is something that systems and tools leave among people's photos."""
    if folder:
        return name.startswith(".") or name in SYSTEM_FOLDERS
    return name.startswith("._") or name in SYSTEM_FILES or name.endswith(PART_SUFFIX)


def numbered(stem: str) -> Iterator[str]:
    """The names to try in turn, where several files would have this one."""
    yield stem
    yield from (f"{stem}~{number}" for number in count(2))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which takes `path`'s place if all goes well."""
    part = path.with_name(path.name + PART_SUFFIX)
    part.parent.mkdir(parents=True, exist_ok=True)
    part.unlink(missing_ok=True)
    try:
        yield part
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    write_pieces(path, [content])


def write_pieces(path: Path, pieces: Iterable[bytes]) -> None:
    with replacing(path) as part, part.open("wb") as file:
        file.writelines(pieces)
