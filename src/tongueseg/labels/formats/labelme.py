"""LabelMe: a JSON file for each photo. Its coordinates are pixel centres of the upright photo."""

import base64
import json
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tongueseg.geometry import Mask, Size, frame_of
from tongueseg.labels import painting
from tongueseg.labels.annotation import Annotation, Form, Shape, Truth, polygon
from tongueseg.labels.classes import IGNORED, TONGUE
from tongueseg.labels.text import explaining, read_bytes, size_of, to_json
from tongueseg.labels.tracing import trace
from tongueseg.photo import decoding

VERSION = "5.0.0"


def recognises(content: Any) -> bool:
    return isinstance(content, dict) and "shapes" in content


def read(path: Path, content: Any) -> list[Annotation]:
    return [
        Annotation(
            path,
            content.get("imagePath") or "",
            size_of(content.get("imageWidth"), content.get("imageHeight")),
            tuple(map(_shape, content["shapes"])),
            per_photo=True,
            holds_photo=bool(content.get("imageData")),
        )
    ]


def photo_in(path: Path) -> bytes:
    with explaining(path):
        return base64.b64decode(json.loads(read_bytes(path))["imageData"])


def _shape(stored: Any) -> Shape:
    label, points = str(stored["label"]), painting.points_of(stored["points"])
    match stored.get("shape_type") or "polygon":
        case "polygon":
            return polygon(label, painting.by_centres, points)
        case "rectangle" | "oriented_rectangle" | "rotation":
            corners = painting.rectangle(*points.ravel()) if len(points) == 2 else points
            return polygon(label, painting.by_centres, corners, Form.RECTANGLE)
        case "circle":
            return Shape(label, partial(painting.disc, points))
        case "mask":
            x, y = map(int, points[0])
            return Shape(label, partial(_patch, base64.b64decode(stored["mask"]), x, y))
        case "line" | "linestrip" | "point" | "points":
            return Shape(label, None)
        case unknown:
            raise ValueError(f"the shape_type {unknown!r} is unknown")


def _patch(png: bytes, x: int, y: int, size: Size) -> Mask:
    image = decoding.load_upright(decoding.open_image(png))
    return painting.placed(np.asarray(image.convert("L")) > 0, x, y, size)


def encode(truth: Truth, photo: str) -> bytes:
    """`photo` is its path from the JSON file's folder."""
    width, height = frame_of(truth.mask).size
    shapes = [
        {
            "label": label,
            "points": points.tolist(),
            "group_id": None,
            "shape_type": "polygon",
            "flags": {},
        }
        for label, mask in ((TONGUE, truth.mask), (IGNORED, truth.ignored))
        if mask is not None
        for points in trace(mask, painting.by_centres)
    ]
    return to_json(
        {
            "version": VERSION,
            "flags": {},
            "shapes": shapes,
            "imagePath": photo,
            "imageData": None,
            "imageHeight": height,
            "imageWidth": width,
        }
    )
