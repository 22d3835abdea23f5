"""ISAT: a JSON file for each photo. Its coordinates are whole pixels, filled as OpenCV does."""

from pathlib import Path
from typing import Any

from tongueseg.io.text import size_of
from tongueseg.labels import painting
from tongueseg.labels.annotation import Annotation, polygon


def recognises(content: Any) -> bool:
    """Whether parsed JSON is in this format."""
    info = content.get("info") if isinstance(content, dict) else None
    return isinstance(info, dict) and info.get("description") == "ISAT" and "objects" in content


def read(path: Path, content: Any) -> list[Annotation]:
    """One photo's label, with its layers from the bottom up."""
    info = content["info"]
    shapes = tuple(
        polygon(
            str(stored["category"]),
            painting.by_whole_pixels,
            painting.points_of(stored["segmentation"]),
        )
        for stored in sorted(content["objects"], key=lambda stored: stored.get("layer") or 0)
    )
    size = size_of(info.get("width"), info.get("height"))
    return [Annotation(path, info.get("name") or "", size, shapes, per_photo=True)]
