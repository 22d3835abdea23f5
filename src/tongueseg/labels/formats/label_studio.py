"""Label Studio: one JSON file of tasks. Coordinates are percentages, of pixel corners."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, quote, unquote, urlsplit

import numpy as np

from tongueseg.geometry import Mask, Size, frame_of
from tongueseg.io.photo.formats import SUFFIXES
from tongueseg.io.text import json_array, size_of
from tongueseg.labels import painting
from tongueseg.labels.annotation import Annotation, Form, Shape, polygon, score_of
from tongueseg.labels.classes import TONGUE
from tongueseg.labels.formats.brush import paint_brush
from tongueseg.labels.tracing import painted, trace_for_editing

Record = dict[str, Any]
TASKS_NAME, INTERFACE_NAME = "label-studio.json", "label-studio.xml"
INTERFACE = f"""<View>
  <Image name="image" value="$image" zoom="true"/>
  <PolygonLabels name="label" toName="image"><Label value="{TONGUE}"/></PolygonLabels>
</View>
""".encode()
BRUSH_EXPORT = re.compile(r"task-\d+-annotation-\d+-by-.*")  # the names of its PNG masks
CLASS_FIELD = re.compile(r"(polygon|brush|rectangle|ellipse|keypoint|bitmask|vector|)labels")


def recognises(content: Any) -> bool:
    """Whether parsed JSON is in this format."""
    first = content[0] if isinstance(content, list) and content else content
    return isinstance(first, dict) and (
        "annotator" in first
        or isinstance(first.get("result"), list)
        or ("data" in first and not first.keys().isdisjoint(["annotations", "predictions"]))
    )


def read(path: Path, content: Any) -> list[Annotation]:
    """A label for each task."""
    return [_task(path, task) for task in (content if isinstance(content, list) else [content])]


def _task(path: Path, task: Any) -> Annotation:
    about = task["task"] if isinstance(task.get("task"), dict) else task
    annotation = Annotation(path, _photo_of(about))
    if "annotator" in task:  # JSON-MIN, where each control's regions are a field of the task
        listed = [r for field in task.values() if isinstance(field, list) for r in field]
        results = [r | {"value": r} for r in listed if isinstance(r, dict)]
    elif "result" in task:  # a lone annotation, or a model's answer
        results = task["result"]
    elif done := [a for a in task.get("annotations") or () if not a.get("was_cancelled")]:
        latest = max(done, key=lambda a: (bool(a.get("ground_truth")), a.get("updated_at") or ""))
        results = latest["result"]
        if len(done) > 1:
            caution = "it has several annotations: the ground truth, or else the latest, is used"
            annotation = replace(annotation, caution=caution)
    elif not task.get("annotations") and task.get("predictions"):
        if not isinstance(task["predictions"][-1], dict):
            problem = "the task has a prediction, but no annotation"
            return replace(annotation, problem=problem, unlabelled=True)
        results = task["predictions"][-1]["result"]
        annotation = replace(annotation, caution="its label is a prediction that nobody accepted")
    else:
        problem = "the task was skipped, or has not been labelled"
        return replace(annotation, problem=problem, unlabelled=True)

    drawn = [result for result in results if "original_width" in result]
    size = size_of(drawn[0]["original_width"], drawn[0]["original_height"]) if drawn else None
    # With a separate Labels control, a region's class is in a second result of the same id.
    regions: dict[object, Record] = {}
    for number, result in enumerate(drawn):
        region = regions.setdefault(result.get("id") or number, {"score": result.get("score")})
        region |= result["value"]
    shapes = tuple(_shape(region, size or (0, 0)) for region in regions.values())
    meta = about.get("meta") or {}
    size = size or size_of(meta.get("width"), meta.get("height"))
    return replace(annotation, size=size, shapes=shapes)


def _photo_of(task: Any) -> str:
    for value in (*(task.get("data") or task).values(), task.get("file_upload")):
        if isinstance(value, str):
            address = urlsplit(value)
            for name in (*parse_qs(address.query).get("d", ()), unquote(address.path), value):
                if Path(name).suffix.lower() in SUFFIXES:
                    return name
    return ""


def _shape(value: Any, size: Size) -> Shape:
    labels = [label for key in value if CLASS_FIELD.fullmatch(key) for label in value[key]]
    label, scale = str(labels[0]) if labels else "", np.array(size) / 100
    if "rle" in value:
        shape = Shape(label, partial(paint_brush, bytes(map(int, value["rle"]))))
    elif "points" in value:
        shape = polygon(label, painting.by_corners, painting.points_of(value["points"]) * scale)
    elif "height" in value or "radiusX" in value:
        x, y = origin = painting.points_of([value["x"], value["y"]])[0] * scale
        keys = ("radiusX", "radiusY") if "radiusX" in value else ("width", "height")
        across, down = painting.points_of([value[key] for key in keys])[0] * scale
        if "radiusX" in value:
            points, form = painting.ellipse(x, y, across, down), Form.AREA
        else:
            points, form = painting.rectangle(x, y, x + across, y + down), Form.RECTANGLE
        points = painting.rotated(points, float(value.get("rotation") or 0), origin)
        shape = polygon(label, painting.by_corners, points, form)
    else:
        shape = Shape(label, None)
    return replace(shape, score=score_of(value["score"]))


def record(mask: Mask) -> Record:
    """What the file needs to know of one photo."""
    width, height = frame_of(mask).size
    outlines = trace_for_editing(mask, painting.by_corners)
    percentages = [(points * 100 / (width, height)).round(4).tolist() for points in outlines]
    return {"width": width, "height": height, "outlines": percentages}


def mask_of(photo: Record) -> Mask:
    """The reverse of `record`."""
    size = photo["width"], photo["height"]
    outlines = (painting.points_of(points) * size / 100 for points in photo["outlines"])
    return painted(outlines, painting.by_corners, size)


def encode(photos: Iterable[tuple[str, Record]], field: str) -> Iterator[bytes]:
    """`field` is "annotations" or "predictions". Names start at Label Studio's document root."""
    return json_array(
        {
            "data": {"image": f"/data/local-files/?d={quote(name, errors='surrogateescape')}"},
            "meta": {"width": photo["width"], "height": photo["height"]},
            field: [{"result": list(_results(photo))}],
        }
        for name, photo in photos
    )


def _results(photo: Record) -> Iterator[Record]:
    for number, points in enumerate(photo["outlines"], 1):
        yield {
            "id": f"{TONGUE}-{number}",
            "from_name": "label",
            "to_name": "image",
            "type": "polygonlabels",
            "original_width": photo["width"],
            "original_height": photo["height"],
            "image_rotation": 0,
            "value": {"points": points, "closed": True, "polygonlabels": [TONGUE]},
        }
