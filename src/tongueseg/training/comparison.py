"""What training did: the exported model beside the one it started from, on validation photos."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tongueseg._utils.reporting import counted
from tongueseg.datasets.sample import Sample
from tongueseg.evaluation import tables
from tongueseg.evaluation.metrics import METRICS
from tongueseg.evaluation.scoring import Evaluation, compare, score_all
from tongueseg.geometry import Box, Pixels, box_around, frame_of, iou
from tongueseg.inference.model_spec import MODEL_NAME
from tongueseg.inference.segmenter import Segmenter
from tongueseg.training.augment import appearance, framing
from tongueseg.training.checkpoint import Checkpoint
from tongueseg.training.export.graphs import model_content
from tongueseg.training.pool import read_reduced
from tongueseg.training.run import Run

MAX_ALTERED_PHOTOS = 40
ALTERATIONS = 4  # of each
MIN_PART_SIDE = 48  # pixels
MIN_PATIENTS = 10  # with fewer, a bootstrap interval is far too narrow to judge by
NOTICEABLE = 0.005  # of IoU
SHOWN_METRICS = ("iou", "boundary_iou", "hd95")


@dataclass(frozen=True)
class ModelScores:
    """One model on the validation photos."""

    evaluation: Evaluation
    altered_iou: float  # in other light, turned and degraded: a stand-in for other devices
    false_alarms: int
    without_tongue: int  # photos, and parts of photos

    def cells(self) -> list[str]:
        """Its column of `Comparison.rows`."""
        evaluation = self.evaluation
        return [
            *(tables.figure(metric, evaluation.mean(metric) or 0) for metric in SHOWN_METRICS),
            f"{len(evaluation.names('missed'))} of {len(evaluation.tongues)}",
            f"{self.altered_iou:.4f}",
            f"{self.false_alarms} of {self.without_tongue}",
        ]


@dataclass(frozen=True)
class Comparison:
    """`before` is None if the run did not start from trained weights."""

    before: ModelScores | None
    after: ModelScores

    @property
    def verdict(self) -> str:
        """On IoU: "better", "worse", or "unclear", as it always is from too few patients."""
        if not self.before or self._patients < MIN_PATIENTS:
            return "unclear"
        return str(compare(self.after.evaluation, self.before.evaluation)["iou"]["verdict"])

    def rows(self) -> list[list[str]]:
        """A table with a header."""
        titles = ["", *(METRICS[metric] for metric in SHOWN_METRICS), "tongues missed"]
        titles += ["IoU, as if by other cameras", "false alarms, tongue-free views"]
        models = {"before": self.before, "after": self.after}
        columns = [[name, *scores.cells()] for name, scores in models.items() if scores]
        return [list(row) for row in zip(titles, *columns, strict=True)]

    def conclusions(self) -> Iterator[str]:
        """The verdict in words, and advice."""
        before, after = self.before, self.after
        if not before:
            return
        gap = compare(after.evaluation, before.evaluation)["iou"]
        change = f"IoU {gap['difference']:+.4f}"
        if self._patients < MIN_PATIENTS:
            yield (
                f"There is no verdict: {change}, but on only {counted(self._patients, 'patient')}, "
                f"and it takes {MIN_PATIENTS} to tell a change from chance."
            )
        else:
            change += f", 95% interval {tables.interval('iou', gap['interval'], '+')}"
            yield {
                "better": f"The new model is better on these photos: {change}.",
                "worse": f"The new model is worse: {change}. Keep the one you had.",
                "unclear": f"The models differ by no more than chance could explain: {change}.",
            }[self.verdict]
        if after.false_alarms > before.false_alarms:
            yield 'It says "no tongue" less reliably: add tongue-free photos, in no-tongue/.'
        if after.altered_iou < before.altered_iou - NOTICEABLE:
            yield "It copes less well with other light and cameras."
        yield (
            "Fine-tuning narrows a model to your device. Before you use it on another, compare the "
            "two on photos from that one, with `tongueseg evaluate --against`."
        )

    @property
    def _patients(self) -> int:
        return len(set(self.after.evaluation.groups))


def compare_with_base(run: Run, validation: Sequence[Sample]) -> Comparison:
    """Both are float models, so that quantising counts neither way."""
    before = None
    if run.base.exists():
        with TemporaryDirectory() as scratch:
            Path(scratch, MODEL_NAME).write_bytes(model_content(Checkpoint.load(run.base)))
            before = _scores_of(Segmenter(scratch, threads=1), validation)
    return Comparison(before, _scores_of(Segmenter(run.folder, threads=1), validation))


def _scores_of(segmenter: Segmenter, samples: Sequence[Sample]) -> ModelScores:
    evaluation = score_all(samples, lambda _, photo: segmenter.segment(photo).mask)
    false_alarms = len(evaluation.names("false_alarm"))
    without_tongue, ious = len(samples) - len(evaluation.tongues), []
    for scored in evaluation.tongues[:MAX_ALTERED_PHOTOS]:
        labelled = read_reduced(scored.sample)
        rng = np.random.default_rng(zlib.crc32(ascii(scored.sample.name).encode()))
        for _ in range(ALTERATIONS):
            pixels, mask, ignored = framing.rotate(rng, labelled, rng.uniform(-30, 30))
            found = segmenter.segment(
                appearance.degrade(rng, appearance.recolour(rng, pixels, mask))
            )
            ious.append(iou(found.mask & (True if ignored is None else ignored <= 127), mask > 127))
        for part in _parts_without_tongue(labelled.pixels, labelled.mask):
            without_tongue += 1
            false_alarms += segmenter.segment(part).found
    return ModelScores(evaluation, float(np.mean(ious or 0)), false_alarms, without_tongue)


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
            if min(part.size) >= MIN_PART_SIDE:
                yield pixels[part.slices]
