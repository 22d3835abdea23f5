"""Find the tongue in a photograph: offline, in milliseconds."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from tongueseg.errors import (
    DataError,
    MeasureError,
    ModelError,
    PhotoError,
    SettingError,
    TonguesegError,
    needs_extra,
)

if TYPE_CHECKING:
    from tongueseg._utils.reporting import Reporter
    from tongueseg.evaluation.evaluating import evaluate
    from tongueseg.inference.segmentation import Segmentation
    from tongueseg.inference.segmenter import Segmenter, segment, segment_many
    from tongueseg.inference.tracker import Tracker
    from tongueseg.measurement.measuring import measure
    from tongueseg.measurement.settings import ColourChart, GreyCard, Zones
    from tongueseg.measurement.user_masks import from_mask
    from tongueseg.training.signs.training import train_signs as train_signs
    from tongueseg.training.training import train as train  # not in __all__: it needs PyTorch

__version__ = "0.4.1"
__all__ = [
    "ColourChart",
    "DataError",
    "GreyCard",
    "MeasureError",
    "ModelError",
    "PhotoError",
    "Reporter",
    "Segmentation",
    "Segmenter",
    "SettingError",
    "TonguesegError",
    "Tracker",
    "Zones",
    "evaluate",
    "from_mask",
    "measure",
    "segment",
    "segment_many",
]

# ONNX Runtime reads this once, when it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

_MODULES = {
    "_utils.reporting": ["Reporter"],
    "evaluation.evaluating": ["evaluate"],
    "inference.segmentation": ["Segmentation"],
    "inference.segmenter": ["Segmenter", "segment", "segment_many"],
    "inference.tracker": ["Tracker"],
    "measurement.measuring": ["measure"],
    "measurement.settings": ["ColourChart", "GreyCard", "Zones"],
    "measurement.user_masks": ["from_mask"],
}
_TRAINERS = {"train": "training", "train_signs": "signs.training"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `tongueseg --help` loads no numerical library."""
    if name == "nn":
        return import_module("tongueseg.nn")
    if name in _TRAINERS:
        with needs_extra("train", "training"):
            return getattr(import_module(f"tongueseg.training.{_TRAINERS[name]}"), name)
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"tongueseg.{module}"), name)
    raise AttributeError(f"module 'tongueseg' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
