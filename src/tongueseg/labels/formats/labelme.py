"""LabelMe: a JSON file for each photo. Its coordinates are pixel centres of the upright photo."""

import base64
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tongueseg.geometry import Mask, Size, frame_of
from tongueseg.io.jpeg import encode_jpeg
from tongueseg.io.photo import Photo, decoding
from tongueseg.io.text import explaining, read_json, size_of, to_json
from tongueseg.labels import painting
from tongueseg.labels.annotation import Annotation, Form, Shape, Truth, polygon, score_of
from tongueseg.labels.classes import IGNORED, TONGUE
from tongueseg.labels.tracing import trace_for_editing

VERSION = "5.0.0"


def recognises(content: Any) -> bool:
    """Whether parsed JSON is in this format, which X-AnyLabeling shares."""
    return isinstance(content, dict) and "shapes" in content


def read(path: Path, content: Any) -> list[Annotation]:
    """One photo's label."""
    return [
        Annotation(
            path,
            content.get("imagePath") or "",
            size_of(content.get("imageWidth"), content.get("imageHeight")),
            tuple(replace(_shape(s), score=score_of(s.get("score"))) for s in content["shapes"]),
            per_photo=True,
            holds_photo=bool(content.get("imageData")),
        )
    ]


def photo_in(path: Path) -> bytes:
    """The encoded photo that a label file holds."""
    with explaining(path):
        return base64.b64decode(read_json(path)["imageData"])


def _shape(stored: Any) -> Shape:
    label, points = str(stored["label"]), painting.points_of(stored["points"])
    match stored.get("shape_type") or "polygon":
        case "polygon" | "quadrilateral":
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
        case unknown:  # which matters only if its class is the tongue
            return Shape(label, partial(_refuse, unknown))


def _refuse(shape_type: str, _size: Size) -> Mask:
    raise ValueError(f"the shape_type {shape_type!r} is unknown")


def _patch(png: bytes, x: int, y: int, size: Size) -> Mask:
    image = decoding.load_upright(decoding.open_image(png))
    return painting.placed(np.asarray(image.convert("L")) > 0, x, y, size)


def encode(truth: Truth, path: str, photo: Photo | None) -> bytes:
    """`path` leads to the photo from the JSON file's folder.

    A photo that LabelMe would show otherwise, or not at all, goes into the file, upright.
    """
    embedded = None
    if photo and (photo.format == "HEIF" or (photo.format == "AVIF" and photo.orientation != 1)):
        embedded = base64.b64encode(encode_jpeg(photo.pixels)).decode()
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
        for points in trace_for_editing(mask, painting.by_centres)
    ]
    return to_json(
        {
            "version": VERSION,
            "flags": {},
            "shapes": shapes,
            "imagePath": path,
            "imageData": embedded,
            "imageHeight": height,
            "imageWidth": width,
        }
    )
