"""What an exported model says about itself, so that any network runs through the same code."""

import json
from dataclasses import asdict, dataclass, fields

from tongueseg.errors import ModelError

METADATA_KEY = "tongueseg"
FORMAT_VERSION = 1
INPUT_NAME = "photo"
MODEL_NAME = "model.onnx"  # in a training run's folder
MAX_ASPECT = 3
PIXEL_MEAN = (123.675, 116.28, 103.53)
PIXEL_STD = (58.395, 57.12, 57.375)


@dataclass(frozen=True)
class ModelSpec:
    """How to run a graph that maps uint8 RGB (1, H, W, 3) to logits (1, 1, H, W)."""

    network: str
    locate_size: int
    refine_size: int | None  # None: one pass over the whole frame
    margin: float  # context on each side of the refine crop, as a share of the tongue's box
    min_confidence: float  # below it, a region is not a tongue

    def locate_shape(self, frame: tuple[int, int]) -> tuple[int, int]:
        """The width and height at which a whole frame is looked at.

        Two passes stretch it to a square. A single pass keeps its proportions, as the paper does.
        """
        if self.refine_size:
            return self.locate_size, self.locate_size
        width, height = (round(self.locate_size * min(n / min(frame), MAX_ASPECT)) for n in frame)
        return width, height

    def to_json(self) -> str:
        described = {
            "format_version": FORMAT_VERSION,
            "strategy": "two-pass" if self.refine_size else "one-pass",
            "normalisation": {"in_graph": True, "mean": PIXEL_MEAN, "std": PIXEL_STD},
        }
        return json.dumps(described | asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "ModelSpec":
        stored = json.loads(text)
        if stored["format_version"] > FORMAT_VERSION:
            raise ModelError("the model was exported by a newer tongueseg: upgrade to use it")
        return cls(**{field.name: stored[field.name] for field in fields(cls)})
