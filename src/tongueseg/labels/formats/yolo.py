"""YOLO-seg: a text file for each photo, with a class number and an outline on each line."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from tongueseg.geometry import Mask, frame_of
from tongueseg.io.text import explaining, read_lines, read_text
from tongueseg.labels import painting
from tongueseg.labels.annotation import Annotation, Shape, polygon
from tongueseg.labels.classes import TONGUE
from tongueseg.labels.tracing import trace

NAME_LISTS = ("classes.txt", "obj.names", "classes.names", "classification.txt")
SETTINGS_NAME = "data.yaml"
OVERHANG = 0.1  # of the photo: tools let an outline stray a little past its edge


def read(path: Path, names: Mapping[str, str]) -> list[Annotation]:
    """One photo's label. `names` has the classes by number."""
    shapes = tuple(_shape(line, names) for line in read_lines(path))
    return [Annotation(path, shapes=shapes, declared=frozenset(names.values()))]


def _shape(line: str, names: Mapping[str, str]) -> Shape:
    try:
        number, *values = map(float, line.split())
    except ValueError:
        number, values = 0.5, []
    if not number.is_integer() or len(values) < 4:
        raise ValueError(f"the line {line[:40]!r} is not a class number followed by coordinates")
    if len(values) % 2:
        raise ValueError("a line has an odd number of coordinates, or ends in a confidence")
    shares = painting.points_of(values)
    if np.abs(shares - 0.5).max() > 0.5 + OVERHANG:
        raise ValueError("its coordinates are not shares of the photo's size, from 0 to 1")
    return polygon(names.get(f"{number:.0f}", f"{number:.0f}"), painting.by_shares, shares)


def settings_in(folder: Path) -> dict[str, Any]:
    """A folder's YAML file that names classes, if it has one."""
    for path in sorted(folder.glob("[!.]*.y*ml"), key=lambda path: path.name != SETTINGS_NAME):
        with explaining(path):
            if "names" not in (content := read_text(path)) and path.name != SETTINGS_NAME:
                continue
            # As text: YAML would make a class called "no" or "1" something else.
            settings = yaml.load(content, yaml.BaseLoader)
            if isinstance(settings, dict) and "names" in settings:
                names = settings["names"]
                names = [names] if isinstance(names, str) else names
                pairs = names.items() if isinstance(names, dict) else enumerate(names)
                return settings | {"names": {str(key): name.strip() for key, name in pairs}}
    return {}


def places_of_splits(folder: Path) -> Iterator[tuple[str, str]]:
    """Each split with a folder or list file that the settings give it, in forward slashes."""
    settings = settings_in(folder)
    for split in ("train", "val", "test"):
        given = settings.get(split) or []
        for place in given if isinstance(given, list) else [given]:
            yield split, str(place).replace("\\", "/")


def names_in(folder: Path) -> dict[str, str]:
    """Class names by number."""
    if settings := settings_in(folder):
        return dict(settings["names"])
    for path in (folder / name for name in NAME_LISTS):
        if path.is_file():
            with explaining(path):
                return {str(number): name for number, name in enumerate(read_lines(path))}
    return {}


def encode(mask: Mask) -> bytes:
    """A label file's content; empty for no tongue."""
    size, lines = frame_of(mask).size, []
    for points in trace(mask, painting.by_whole_pixels):
        # A quarter of a pixel on, so that readers agree whether they round or cut down.
        shares = (points + 0.25) / size
        lines.append(" ".join(["0", *(f"{share:.6f}" for share in shares.ravel())]) + "\n")
    return "".join(lines).encode()


def encode_settings(folders: Mapping[str, str]) -> bytes:
    """`folders` has the photos' folder for each split."""
    required = dict.fromkeys(("train", "val"), next(iter(folders.values()), "images"))
    return yaml.safe_dump({**required, **folders, "names": {0: TONGUE}}, sort_keys=False).encode()
