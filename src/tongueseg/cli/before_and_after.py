"""The end of `train`: the new model beside the one that it started from."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from tongueseg.cli.terminal import say, say_table
from tongueseg.evaluation import tables
from tongueseg.evaluation.metrics import METRICS
from tongueseg.evaluation.scoring import compare
from tongueseg.labels.sample import Sample
from tongueseg.model_spec import MODEL_NAME
from tongueseg.segmenter import Segmenter
from tongueseg.training.checkpoint import Checkpoint
from tongueseg.training.export import to_onnx
from tongueseg.training.outcome import Outcome, measure_outcome
from tongueseg.training.run import Run

SHOWN = ("iou", "boundary_iou", "hd95")
NOTICEABLE = 0.005  # of IoU


def show_outcome(folder: Path, start_from: str, validation: Sequence[Sample]) -> None:
    segmenters = {"after": Segmenter(folder, threads=1)}
    if Run(folder).base.exists():
        segmenters = {"before": _base_model(Run(folder), start_from)} | segmenters
    outcomes = {name: measure_outcome(model, validation) for name, model in segmenters.items()}
    titles = [METRICS[metric] for metric in SHOWN]
    titles += ["tongues missed", "IoU, as if by other cameras", "false alarms, tongue-free views"]
    columns = [["", *titles], *([name, *_cells(outcome)] for name, outcome in outcomes.items())]
    say_table([list(row) for row in zip(*columns, strict=True)])
    if "before" in outcomes:
        _judge(outcomes["before"], outcomes["after"])


def _base_model(run: Run, start_from: str) -> Segmenter:
    if start_from == "shipped":
        return Segmenter(threads=1)
    base = Checkpoint.load(run.base)
    with TemporaryDirectory() as scratch:
        Path(scratch, MODEL_NAME).write_bytes(to_onnx(base.network(), base.recipe.model_spec))
        return Segmenter(scratch, threads=1)


def _cells(outcome: Outcome) -> list[str]:
    evaluation = outcome.evaluation
    return [
        *(tables.figure(metric, evaluation.mean(metric) or 0) for metric in SHOWN),
        f"{len(evaluation.names('missed'))} of {len(evaluation.tongues)}",
        f"{outcome.altered_iou:.4f}",
        f"{outcome.false_alarms} of {outcome.without_tongue}",
    ]


def _judge(before: Outcome, after: Outcome) -> None:
    gap = compare(after.evaluation, before.evaluation)["iou"]
    change = (
        f"IoU {gap['difference']:+.4f}, 95% interval {tables.interval('iou', gap['interval'], '+')}"
    )
    if gap["verdict"] == "better":
        say(f"The new model is better on these photos: {change}.")
    elif gap["difference"] > 0:
        say(f"The new model is no better than chance could explain: {change}.")
    else:
        say(f"The new model is no better: {change}. Keep the one you had.")
    if after.false_alarms > before.false_alarms:
        say('It says "no tongue" less reliably: add photos without one, in a folder no-tongue.')
    if after.altered_iou < before.altered_iou - NOTICEABLE:
        say("It copes less well with other light and cameras.")
    say(
        "Fine-tuning narrows a model to your device. Before you use it on another, compare the two "
        "on photos from that one, with `tongueseg evaluate --against`."
    )
