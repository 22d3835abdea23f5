"""A model file's metadata: everything that the search needs to know, besides the networks."""

import json
from dataclasses import asdict, dataclass, fields, replace

from tongueseg.errors import ModelError
from tongueseg.geometry import Box, Size

METADATA_KEY = "tongueseg"
CLASSIFIER_KEY = "tongueseg_classifier"  # a second ONNX model, in base64
STANDALONE_KEY = "tongueseg_standalone"  # marks a graph that holds the whole search
FORMAT_VERSION = 2
INPUT_NAME = "photo"
MODEL_NAME = "model.onnx"  # in a training run's folder
MAX_ASPECT = 3
PIXEL_MEAN = (123.675, 116.28, 103.53)
PIXEL_STD = (58.395, 57.12, 57.375)


@dataclass(frozen=True)
class ModelSpec:
    """The policy of the search. Sizes are in network pixels, margins in shares of a box's size.

    Version 1 of the format has only the first five fields, and gets the defaults of the others.
    """

    network: str
    locate_size: int
    refine_size: int | None  # None: one pass over the whole frame
    margin: float  # added on each side of a box for the refine pass
    min_confidence: float  # an outline with a lower expected IoU is rejected

    retry_scales: tuple[float, ...] = (2,)  # of `locate_size`: see `retry_size`
    proposal_logit: float = -2  # regions above it are proposed
    peak_depth: float = 2  # so is all within this many logits of the highest, however low that is
    max_proposals: int = 3  # in each search
    max_refine_passes: int = 5  # for each proposal
    settled_iou: float = 0.75  # of an outline's box with the box that its crop was made for
    min_side: int = 16  # of a tongue's box, in photo pixels
    accurate_scales: tuple[float, ...] = (1, 1.5)  # of `refine_size`, each also mirrored

    classifier_size: int = 128
    classifier_margin: float = 0.3  # added on each side of the square around a box
    min_probability: float = 0.5  # the classifier's, for a tongue
    screening_probability: float = 0.02  # a box under it is not worth another refine pass
    decisive_confidence: float | None = None  # an outline this crisp overrules the classifier

    def locate_shape(self, frame: Size) -> Size:
        """The width and height at which a whole frame is searched.

        Two passes stretch it to a square. A single pass keeps its proportions, as the paper does.
        """
        if self.refine_size:
            return self.locate_size, self.locate_size
        width, height = (round(self.locate_size * min(n / min(frame), MAX_ASPECT)) for n in frame)
        return width, height

    def retry_size(self, frame: Size) -> int | None:
        """The side for a second search, if the first finds nothing: the largest that fits."""
        sizes = (round(scale * self.locate_size) for scale in self.retry_scales)
        return max((n for n in sizes if self.refine_size and n <= max(frame)), default=None)

    def last_pass_shape(self, window: Size) -> Size:
        """The width and height at which the window that gives the outline is seen."""
        return (self.refine_size,) * 2 if self.refine_size else self.locate_shape(window)

    def classifier_window(self, box: Box, frame: Box) -> Box:
        """The crop that the classifier judges `box` by: square, so that lips look flat."""
        side = max(box.size)
        x0, y0 = box.x0 - (side - box.width) // 2, box.y0 - (side - box.height) // 2
        window = Box(x0, y0, x0 + side, y0 + side).grown(self.classifier_margin, frame)
        # Even sides are resampled twice as fast.
        width, height = (max(length - length % 2, 1) for length in window.size)
        return window._replace(x1=window.x0 + width, y1=window.y0 + height)

    def with_classifier_of(self, lender: ModelSpec) -> ModelSpec:
        """For a model that has no classifier.

        It may know photos that the lender does not, so its crisp outlines are not overruled.
        Those of a single pass are: it outlines some faces and things as crisply as a tongue.
        """
        return replace(
            self,
            classifier_size=lender.classifier_size,
            classifier_margin=lender.classifier_margin,
            min_probability=lender.min_probability,
            screening_probability=0,
            decisive_confidence=0.975 if self.refine_size else None,
        )

    def to_json(self) -> str:
        """As a model file's metadata holds it."""
        described = {
            "format_version": FORMAT_VERSION,
            "strategy": "two-pass" if self.refine_size else "one-pass",
            "normalisation": {"in_graph": True, "mean": PIXEL_MEAN, "std": PIXEL_STD},
        }
        return json.dumps(described | asdict(self))

    @classmethod
    def from_json(cls, text: str) -> ModelSpec:
        """From any version of the format up to this release's."""
        stored = json.loads(text)
        if stored["format_version"] > FORMAT_VERSION:
            raise ModelError("the model was exported by a newer tongueseg: upgrade to use it")
        known = {f.name: stored[f.name] for f in fields(cls) if f.name in stored}
        known |= {name: tuple(value) for name, value in known.items() if isinstance(value, list)}
        return cls(**known)
