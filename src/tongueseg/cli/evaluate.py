import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tongueseg.cli.options import ModelOption
from tongueseg.cli.terminal import counted, progress_bar, say

if TYPE_CHECKING:
    from tongueseg.geometry import Mask, Pixels
    from tongueseg.labels.dataset import Sample

NAMES_SHOWN = 10


def evaluate(
    data: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="A folder with images/ and masks/.")
    ],
    model: ModelOption = None,
    predictions: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Score these masks instead of a model."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only JSON.")] = False,
) -> None:
    """Score a model, or a folder of masks, against labelled photos."""
    if model and predictions:
        raise typer.BadParameter("give --model or --predictions, not both")

    from tongueseg.evaluation import scoring
    from tongueseg.evaluation.predictions import find_predictions
    from tongueseg.labels.dataset import find_samples, read_fitting_mask
    from tongueseg.segmenter import Segmenter

    samples = find_samples(data)
    masks = find_predictions(predictions, samples) if predictions else {}
    segmenter = None if predictions else Segmenter(model)
    with progress_bar("Scoring", len(samples)) as advance:

        def predict(sample: "Sample", pixels: "Pixels") -> "Mask":
            advance()
            if segmenter:
                return segmenter.segment(sample.photo).mask
            return read_fitting_mask(masks.get(sample.name), pixels.shape[:2])

        summary = scoring.evaluate(samples, predict).summary()
    summary["unanswered_files"] = [s.name for s in samples if predictions and s.name not in masks]
    if as_json:
        print(json.dumps(summary, indent=2))
        return
    if samples[0].mask is None:
        say(f"{data} has no masks folder, so its photos count as having no tongue.")
    _show(summary)


def _show(summary: dict[str, Any]) -> None:
    from tongueseg.evaluation.metrics import METRICS

    tongues, others = summary["with_tongue"], summary["without_tongue"]
    say(f"{counted(summary['count'], 'photo')}: {tongues:,} with a tongue, {others:,} without.")
    if tongues:
        say("Means over the photos with a tongue, missed ones included, at their own resolution:")
        for metric, title in METRICS.items():
            say(f"  {title:<24}{summary[metric]:.4f}")
    for title, key, among in (
        ("Misses", "missed_files", tongues),
        ("False alarms", "false_alarm_files", others),
        ("No prediction, scored as an empty mask", "unanswered_files", summary["count"]),
    ):
        names = summary[key]
        shown = ", ".join(names[:NAMES_SHOWN]) + ", ..." * (len(names) > NAMES_SHOWN)
        if names or key != "unanswered_files":
            say(f"{title}: {len(names):,} of {among:,}" + f" ({shown})" * bool(names))
