"""Finding files, and writing them so that none is ever seen half-written."""

import hashlib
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
        return name.startswith(".") or name in SYSTEM_FOLDERS or name.endswith(PART_SUFFIX)
    return name.startswith("._") or name in SYSTEM_FILES or name.endswith(PART_SUFFIX)


def numbered(stem: str) -> Iterator[str]:
    """The names to try in turn, where several files would have this one."""
    yield stem
    yield from (f"{stem}~{number}" for number in count(2))


def digest_of(content: bytes) -> str:
    """SHA-256, in hexadecimal."""
    return hashlib.sha256(content).hexdigest()


@contextmanager
def part_of(path: Path) -> Iterator[Path]:
    """Yields a path beside `path` to write to, and removes what is left there."""
    part = path.with_name(path.name + PART_SUFFIX)
    part.parent.mkdir(parents=True, exist_ok=True)
    part.unlink(missing_ok=True)
    try:
        yield part
    finally:
        part.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which takes `path`'s place if all goes well."""
    with part_of(path) as part:
        yield part
        part.replace(path)


def write_atomically(path: Path, content: bytes) -> None:
    """Create the folders above `path` too."""
    write_pieces(path, [content])


def write_pieces(path: Path, pieces: Iterable[bytes]) -> None:
    """`write_atomically`, for content that need not all be in memory."""
    with replacing(path) as part, part.open("wb") as file:
        file.writelines(pieces)
