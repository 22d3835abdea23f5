"""Find the tongue in a photograph: offline, in milliseconds."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from tongueseg.errors import MeasureError, ModelError, PhotoError, TonguesegError

if TYPE_CHECKING:
    from tongueseg.measurement.analysis import measure
    from tongueseg.measurement.settings import ColourChart, GreyCard, Zones
    from tongueseg.segmentation import Segmentation
    from tongueseg.segmenter import Segmenter, segment
    from tongueseg.video.tracker import Tracker

__version__ = "0.3.0"
__all__ = [
    "ColourChart",
    "GreyCard",
    "MeasureError",
    "ModelError",
    "PhotoError",
    "Segmentation",
    "Segmenter",
    "TonguesegError",
    "Tracker",
    "Zones",
    "measure",
    "segment",
]

# ONNX Runtime reads this once, when it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

_LAZY = {
    "Segmentation": "segmentation",
    "Segmenter": "segmenter",
    "segment": "segmenter",
    "measure": "measurement.analysis",
    "Tracker": "video.tracker",
    **dict.fromkeys(["ColourChart", "GreyCard", "Zones"], "measurement.settings"),
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `tongueseg --help` loads no numerical library."""
    if name == "nn":
        return import_module("tongueseg.nn")
    if name in _LAZY:
        return getattr(import_module(f"tongueseg.{_LAZY[name]}"), name)
    raise AttributeError(f"module 'tongueseg' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
