"""What training did, measured on the validation photos with the exported models."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tongueseg.evaluation.scoring import Evaluation, evaluate
from tongueseg.geometry import Box, Pixels, box_around, frame_of, iou
from tongueseg.labels.sample import Sample
from tongueseg.segmenter import Segmenter
from tongueseg.training import appearance, framing
from tongueseg.training.sampling import read_reduced

MOST_ALTERED = 40  # photos
OTHER_CAMERAS = 4  # for each
SMALLEST_PART = 48  # pixels


@dataclass(frozen=True)
class Outcome:
    evaluation: Evaluation
    altered_iou: float  # in other light, turned and degraded: a stand-in for other devices
    false_alarms: int
    without_tongue: int  # photos, and parts of photos


def measure_outcome(segmenter: Segmenter, samples: Sequence[Sample]) -> Outcome:
    evaluation = evaluate(samples, lambda _, photo: segmenter.segment(photo).mask)
    false_alarms = len(evaluation.names("false_alarm"))
    without_tongue, ious = len(samples) - len(evaluation.tongues), []
    for scored in evaluation.tongues[:MOST_ALTERED]:
        labelled = read_reduced(scored.sample)
        rng = np.random.default_rng(zlib.crc32(ascii(scored.sample.name).encode()))
        for _ in range(OTHER_CAMERAS):
            pixels, mask, ignored = framing.rotate(rng, labelled, rng.uniform(-30, 30))
            found = segmenter.segment(
                appearance.degrade(rng, appearance.recolour(rng, pixels, mask))
            )
            ious.append(iou(found.mask & (True if ignored is None else ignored <= 127), mask > 127))
        for part in _parts_without_tongue(labelled.pixels, labelled.mask):
            without_tongue += 1
            false_alarms += segmenter.segment(part).found
    return Outcome(evaluation, float(np.mean(ious or 0)), false_alarms, without_tongue)


def _parts_without_tongue(pixels: Pixels, mask: Pixels) -> Iterator[Pixels]:
    """What lies above, below and on each side of the tongue."""
    if tongue := box_around(mask):
        _, _, width, height = frame_of(mask)
        for part in (
            Box(0, 0, width, tongue.y0),
            Box(0, tongue.y1, width, height),
            Box(0, 0, tongue.x0, height),
            Box(tongue.x1, 0, width, height),
        ):
            if min(part.size) >= SMALLEST_PART:
                yield pixels[part.slices]
