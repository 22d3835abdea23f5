"""Files that list a split's photos, or give each photo's split."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path, PurePath, PureWindowsPath
from typing import NamedTuple

from tongueseg._utils.reporting import counted, first_few
from tongueseg.datasets import layout
from tongueseg.datasets.pairing import PhotoIndex
from tongueseg.datasets.scanning import LIST_SUFFIXES, TABLE_SUFFIXES, Files
from tongueseg.errors import DataError
from tongueseg.io.photo.formats import SUFFIXES
from tongueseg.io.tables import TITLE_ROWS, read_table
from tongueseg.io.text import explaining, read_lines
from tongueseg.labels.classes import folded
from tongueseg.labels.formats import yolo

QUOTES = "\"'\u201c\u201d "
UP_TO_SUFFIX = re.compile(f".+?({'|'.join(map(re.escape, SUFFIXES))})(?!\\w)", re.IGNORECASE)
SPLIT_COLUMN = re.compile(r"(data.?)?(split|subset|set|partition|phase)|划分|数据集")


class SplitList(NamedTuple):
    """A file's lines, each with the split that it is for."""

    path: Path
    lines: list[tuple[str, str]]


class Listed(NamedTuple):
    """Each listed photo's split, and what is wrong with the lists."""

    splits: dict[Path, str]
    errors: list[str]
    strays: list[str]  # lists that are empty, or of which some lines name no photo


def read_split_lists(files: Files, index: PhotoIndex) -> Listed:
    """Doubtful files, such as `test_results.csv`, count only if there is no plain list."""
    plain = _plain_lists(files)
    listed = Listed({}, [], [])
    for path, lines in plain or _possible_lists(files):
        found = [(split, line, _photo_on(line, split, index)) for split, line in lines]
        # A title and a header may come first.
        top = [line for _, line, _ in takewhile(lambda row: not row[2], found[:-1])]
        headers = [number for number, line in enumerate(top, 1) if _is_header(line)]
        del found[: max(headers, default=0)]
        unknown = [repr(line) for _, line, photo in found if not photo]
        if not plain and 2 * len(unknown) >= len(found):
            continue
        if unknown:
            (listed.errors if len(unknown) == len(found) else listed.strays).append(
                f"{path}: no one photo of the set fits {counted(len(unknown), 'line')}: "
                f"{first_few(unknown)}"
            )
        elif not found:
            listed.strays.append(f"{path}: it lists no photo")
        for split, _, photo in found:
            if photo and (other := listed.splits.setdefault(photo, split)) != split:
                listed.errors.append(f"{photo}: it is listed under {other} and {split}")
    return listed


def _is_header(line: str) -> bool:
    return not UP_TO_SUFFIX.match(line) and any(map(layout.is_column_of_photos, line.split("\t")))


def _plain_lists(files: Files) -> list[SplitList]:
    """Those that YOLO's settings name, or else those that are named for a split alone."""
    named = [
        (_near(files.root, place), split)
        for split, place in yolo.places_of_splits(files.root)
        if PurePath(place).suffix.lower() in LIST_SUFFIXES
    ]
    plain = [name for name in files.lists if layout.split_of_list(name.stem)]
    # VOC has lists for other tasks too.
    plain = [name for name in plain if name.parent.name == "Segmentation"] or plain
    splits = {files.root / name: layout.split_of_list(name.stem) for name in plain}
    # One list is often given for two splits, since YOLO needs both.
    for path, split in named:
        if path.is_file() or not plain:
            splits.setdefault(path, split)
    return [_list_of(path, split) for path, split in splits.items()]


def _near(root: Path, stated: str) -> Path:
    """Settings often keep the path that a file had on another machine."""
    parts = PureWindowsPath(stated.lstrip("/")).parts
    places = [root.joinpath(*parts[start:]) for start in range(len(parts))]
    return next((path for path in places if path.is_file()), places[-1])


def _possible_lists(files: Files) -> Iterator[SplitList]:
    for path in (files.root / name for name in files.lists):
        with suppress(DataError):
            if path.suffix.lower() in TABLE_SUFFIXES and (table := _with_split_column(path)):
                yield table
            elif split := layout.split_named(path.stem):
                yield _list_of(path, split)


def _list_of(path: Path, split: str) -> SplitList:
    with explaining(path):
        if path.suffix.lower() in TABLE_SUFFIXES:
            lines = ["\t".join(row) for row in read_table(path)]
        else:
            lines = read_lines(path)
    return SplitList(path, [(split, line) for line in lines])


def _with_split_column(path: Path) -> SplitList | None:
    with explaining(path):
        rows = read_table(path)
    for number, header in enumerate(rows[:TITLE_ROWS]):
        for place in (n for n, name in enumerate(header) if SPLIT_COLUMN.fullmatch(folded(name))):
            lines = [
                (split, "\t".join(row[:place] + row[place + 1 :]))
                for row in rows[number + 1 :]
                if (split := layout.split_named("".join(row[place : place + 1])))
            ]
            if lines:
                return SplitList(path, lines)
    return None


def _photo_on(line: str, split: str, index: PhotoIndex) -> Path | None:
    """A line may also hold a mask's path, a class or a row number. Names may hold spaces."""
    line = line.replace("\\", "/")
    cells = [cell.strip(QUOTES) for cell in re.split("[\t,;]", line)]
    whole = UP_TO_SUFFIX.match(line := line.strip(QUOTES))
    names = [match[0] for match in (whole, *map(UP_TO_SUFFIX.match, cells)) if match]
    for name in filter(None, names or [line, *cells, *line.split()[:1]]):
        if len(photos := index.named(PurePath(name), split)) == 1:
            return photos[0]
    return None
