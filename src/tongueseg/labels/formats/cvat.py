"""CVAT for images 1.1: one XML file for a set. Coordinates are pixel corners."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from tongueseg.geometry import Mask, Size, frame_of
from tongueseg.io.text import size_of
from tongueseg.labels import painting
from tongueseg.labels.annotation import Annotation, Form, Shape, polygon
from tongueseg.labels.classes import TONGUE
from tongueseg.labels.tracing import trace_for_editing


def recognises(root: Element) -> bool:
    """Whether parsed XML is in this format."""
    return root.tag == "annotations"


def read(path: Path, root: Element) -> list[Annotation]:
    """A label for each photo that the file lists."""
    if root.find("track") is not None:
        raise ValueError('it is for video: export it as "CVAT for images"')
    declared = frozenset(name.text or "" for name in root.iterfind("meta//label/name"))
    return [
        Annotation(
            path,
            image.attrib["name"],
            size_of(image.get("width"), image.get("height")),
            tuple(
                _shape(element)
                for element in sorted(image, key=lambda element: int(element.get("z_order", 0)))
                if element.tag != "tag"
            ),
            declared,
            split=image.get("subset", ""),
        )
        for image in root.iterfind("image")
    ]


def _shape(element: Element) -> Shape:
    label, form = element.get("label", ""), Form.AREA

    def numbers(*names: str) -> list[float]:
        return [float(element.attrib[name]) for name in names]

    match element.tag:
        case "polygon":
            points = painting.points_of(element.attrib["points"].replace(";", ",").split(","))
        case "box":
            points, form = painting.rectangle(*numbers("xtl", "ytl", "xbr", "ybr")), Form.RECTANGLE
        case "ellipse":
            points = painting.ellipse(*numbers("cx", "cy", "rx", "ry"))
        case "mask":
            runs = np.array(element.attrib["rle"].split(","), np.int64)
            x, y = map(int, numbers("left", "top"))
            return Shape(label, partial(_patch, runs, x, y, size_of(*numbers("width", "height"))))
        case _:
            return Shape(label, None)
    if degrees := float(element.get("rotation", 0)):
        points = painting.rotated(points, degrees, points.mean(axis=0))
    return polygon(label, painting.by_corners, points, form)


def _patch(runs: Any, x: int, y: int, extent: Size | None, size: Size) -> Mask:
    return painting.placed(painting.from_runs(runs, "C", extent or (0, 0)), x, y, size)


def record(mask: Mask) -> dict[str, Any]:
    """What the file needs to know of one photo."""
    outlines = trace_for_editing(mask, painting.by_corners)
    texts = [";".join(f"{x:g},{y:g}" for x, y in points) for points in outlines]
    return {"size": frame_of(mask).size, "outlines": texts}


def encode(photos: Sequence[tuple[str, str, dict[str, Any]]]) -> Iterator[bytes]:
    """From each photo's name, split and record."""
    splits = sorted({split for _, split, _ in photos if split})
    # As CVAT exports a project: readers look for the subsets here.
    tasks = "".join(f"<task><subset>{split}</subset></task>" for split in splits)
    subsets = "<subsets>{}</subsets>".format("\n".join(splits))
    labels = f"<labels><label><name>{TONGUE}</name></label></labels>"
    meta = f"<project>{labels}<tasks>{tasks}</tasks>{subsets}</project>"
    yield (
        '<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n<version>1.1</version>\n'
        f"<meta>{meta if splits else f'<task>{labels}</task>'}</meta>\n"
    ).encode()
    for number, (name, split, photo) in enumerate(photos):
        width, height = map(str, photo["size"])
        image = Element("image", id=str(number), name=name, width=width, height=height)
        if split:
            image.set("subset", split)
        for outline in photo["outlines"]:
            SubElement(image, "polygon", label=TONGUE, occluded="0", points=outline, z_order="0")
        yield tostring(image, "utf-8") + b"\n"
    yield b"</annotations>\n"
