"""Storing the photos that are dropped or captured on the review page."""

import os
import re
from pathlib import Path, PurePosixPath

from tongueseg._utils.files import PART_SUFFIX, numbered, write_atomically
from tongueseg.io.photo.finding import FoundFile
from tongueseg.io.photo.formats import SUFFIXES
from tongueseg.results.folder import ResultsFolder, shortened
from tongueseg.results.layout import COLLECTED

UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]')  # on some system that it may go to
DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
MAX_DEPTH = 6


def store_photo(folder: ResultsFolder, name: str, content: bytes, format: str) -> FoundFile:
    """Under `photos/`, by a safe and unused path like `name`. `format` is Pillow's name for it."""
    parts = [part for part in map(_safe, re.split(r"[/\\]", name)) if part][-MAX_DEPTH:]
    path = PurePosixPath(*parts or ["photo"])
    if path.suffix.lower() not in SUFFIXES:
        path = path.with_name(f"{path.name}.{'jpg' if format == 'MPO' else format.lower()}")
    root = folder.path / COLLECTED
    candidates = (path.with_stem(stem) for stem in numbered(shortened(path.stem)))
    free = next(c for c in candidates if not _is_taken(root / c, folder))
    write_atomically(root / free, content)
    return FoundFile(root, free.as_posix())


def _safe(part: str) -> str:
    """Without dots at its ends, it neither climbs out of the folder nor hides in it."""
    part = UNSAFE.sub("_", part).strip(". ").removesuffix(PART_SUFFIX)
    stem, dot, suffix = part.rpartition(".") if "." in part[-6:] else (part, "", "")
    return f"{'_' if DEVICES.match(part) else ''}{shortened(stem)}{dot}{suffix}"


def _is_taken(path: Path, folder: ResultsFolder) -> bool:
    return os.path.lexists(path) or folder.journal.entry_at(path) is not None
