"""COCO: one JSON file for a set, or a detector's list of results. Coordinates are pixel corners."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tongueseg.geometry import Mask, Size, box_around, frame_of
from tongueseg.io.text import json_array, size_of, to_json
from tongueseg.labels import painting
from tongueseg.labels.annotation import Annotation, Shape, polygon, score_of
from tongueseg.labels.classes import TONGUE

Record = dict[str, Any]


def recognises(content: Any) -> bool:
    """Whether parsed JSON is in this format."""
    if isinstance(content, list):
        return any(isinstance(first, dict) and "image_id" in first for first in content[:1])
    return isinstance(content, dict) and "images" in content and "annotations" in content


def read(path: Path, content: Any) -> list[Annotation]:
    """A label for each photo that the file lists."""
    if isinstance(content, list):
        return _results(path, content)
    names = {_id(category["id"]): str(category["name"]) for category in content["categories"]}
    # Roboflow adds the project's name as a class above the real ones.
    above = {
        c.get("supercategory") for c in content["categories"] if c.get("supercategory") != c["name"]
    }
    declared = frozenset(names.values()) - above
    images = {_id(image["id"]): image for image in content["images"]}
    if len(images) < len(content["images"]):
        raise ValueError("two of its images have the same id")
    shapes: dict[str, list[Shape]] = defaultdict(list)
    for stored in content["annotations"]:
        number, category = _id(stored["image_id"]), _id(stored["category_id"])
        if number not in images:
            raise ValueError(f"an annotation is for image {number}, which the file does not list")
        shapes[number] += _shapes(stored, names.get(category, category))
    info = content.get("info")
    by_label_studio = isinstance(info, dict) and info.get("contributor") == "Label Studio"
    return [
        Annotation(
            path,
            image["file_name"],
            size_of(image.get("width"), image.get("height")),
            tuple(shapes[number]),
            declared,
            photo_id=number,
            in_shares=by_label_studio,
        )
        for number, image in images.items()
    ]


def _results(path: Path, results: list[Any]) -> list[Annotation]:
    shapes: dict[str, list[Shape]] = defaultdict(list)
    sizes: dict[str, Size | None] = {}
    for stored in results:
        number = _id(stored["image_id"])
        shapes[number] += _shapes(stored, _id(stored["category_id"]))
        if isinstance(runs := stored.get("segmentation"), dict):
            sizes[number] = size_of(*runs["size"][::-1])
    return [Annotation(path, "", sizes.get(n), tuple(shapes[n]), photo_id=n) for n in shapes]


def _id(value: Any) -> str:
    return str(int(value) if isinstance(value, float) else value)


def _shapes(stored: Any, label: str) -> list[Shape]:
    segmentation = stored.get("segmentation")
    if not segmentation:
        shapes = [Shape(label, None)]
    elif isinstance(segmentation, dict):
        counts = segmentation["counts"]
        runs = counts if isinstance(counts, str) else np.array(counts, np.int64)
        shapes = [Shape(label, partial(_paint_runs, runs, size_of(*segmentation["size"][::-1])))]
    else:
        outlines = segmentation if isinstance(segmentation[0], list) else [segmentation]
        shapes = [polygon(label, painting.by_corners, painting.points_of(o)) for o in outlines]
    return [replace(shape, score=score_of(stored.get("score"))) for shape in shapes]


def _paint_runs(counts: Any, stated: Size | None, size: Size) -> Mask:
    if stated != size:
        raise ValueError(f"a mask's size is not its image's, {size[0]}x{size[1]}")
    return painting.from_runs(_unpacked(counts) if isinstance(counts, str) else counts, "F", size)


def _unpacked(text: str) -> list[int]:
    """Signed numbers in five-bit groups. pycocotools reads past the end of a cut-off string."""
    runs: list[int] = []
    number = shift = 0
    for character in text:
        group = ord(character) - ord("0")
        if not 0 <= group < 64 or shift > 35:
            raise ValueError("a mask's compressed runs are damaged")
        number, shift = number | (group & 31) << shift, shift + 5
        if not group & 32:
            number -= (group & 16) << shift - 4
            runs.append(number + (runs[-2] if len(runs) > 2 else 0))
            number = shift = 0
    return runs


def record(mask: Mask) -> Record:
    """What the file needs to know of one photo. Runs, since they alone are exact."""
    from pycocotools import mask as coco

    width, height = frame_of(mask).size
    if not (box := box_around(mask)):
        return {"width": width, "height": height}
    by_columns = np.zeros(mask.shape, np.uint8, order="F")
    by_columns[box.slices] = mask[box.slices]  # turning all of a large mask is slow
    counts = coco.encode(by_columns)["counts"].decode()
    tongue = {
        "segmentation": {"size": [height, width], "counts": counts},
        "area": int(np.count_nonzero(mask)),
        "bbox": [box.x0, box.y0, *box.size],
    }
    return {"width": width, "height": height, "tongue": tongue}


def mask_of(photo: Record) -> Mask:
    """The reverse of `record`."""
    size = photo["width"], photo["height"]
    if "tongue" not in photo:
        return np.zeros(size[::-1], bool)
    return _paint_runs(photo["tongue"]["segmentation"]["counts"], size, size)


def encode(photos: Callable[[], Iterable[tuple[str, Record]]]) -> Iterator[bytes]:
    """`photos` gives each one's name and record, and is asked twice."""
    categories = to_json([{"id": 1, "name": TONGUE, "supercategory": ""}]).strip()
    yield b'{"info":{},"licenses":[],"categories":' + categories + b',\n"images":'
    yield from json_array(
        {"id": number, "file_name": name, "width": photo["width"], "height": photo["height"]}
        for number, (name, photo) in enumerate(photos(), 1)
    )
    yield b',"annotations":'
    yield from json_array(
        {"id": number, "image_id": number, "category_id": 1, "iscrowd": 0} | photo["tongue"]
        for number, (_, photo) in enumerate(photos(), 1)
        if "tongue" in photo
    )
    yield b"}\n"
