import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tongueseg.cli import labelled, options
from tongueseg.cli.terminal import progress_bar, say, say_table
from tongueseg.errors import DataError
from tongueseg.files import write_pieces
from tongueseg.model_spec import MODEL_NAME

if TYPE_CHECKING:
    from tongueseg.evaluation.predictions import Contender
    from tongueseg.labels.dataset import Dataset


SPLITS = ("test", "val", "all", "train")  # the first that a set has is the default


@click.command()
@options.model
@options.accurate
@click.option("--predictions", type=options.EXISTING, help="Masks or labels to score instead.")
@click.option("--against", help='A second model or set of predictions, or "shipped".')
@click.option("--split", type=click.Choice(SPLITS), help="Default: test, else val, else all.")
@click.option(
    "--tolerance", type=click.FloatRange(0), default=2.0, help="Surface Dice's, in pixels."
)
@click.option("--csv", type=options.NEW_FILE, help="Write each photo's scores here.")
@click.option("--report", type=options.NEW_FILE, help="Write an HTML report here.")
@click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
@labelled.reading
@labelled.patients
def evaluate(
    data: Path,
    model: Path | None,
    accurate: bool,
    predictions: Path | None,
    against: str | None,
    split: str | None,
    tolerance: float,
    csv: Path | None,
    report: Path | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Score a model, or any tool's predictions, against labelled photos."""
    if (model or accurate) and predictions:
        raise click.UsageError("--predictions goes with neither --model nor --accurate")
    if against and against != "shipped" and not Path(against).exists():
        raise click.BadParameter(f"{against} does not exist", param_hint="--against")
    for path, suffix in ((csv, ".csv"), (report, ".html")):
        if path and (path.suffix.lower() != suffix or path == reading["patient_table"]):
            raise click.UsageError(f"{path} must be a {suffix} file of its own")

    from tongueseg.evaluation import scoring, tables
    from tongueseg.evaluation.predictions import model_at, predictions_at

    dataset, label = labelled.SetOptions(**reading).read(data), reading["label"]
    labelled.require_sound(dataset)
    split = _split_to_score(dataset, split)
    samples = [sample for sample in dataset.samples if split in (sample.split, "all")]
    contenders = [
        predictions_at(predictions, dataset.samples, label)
        if predictions
        else model_at(model, accurate)
    ]
    if against:
        contenders.append(_contender_at(against, dataset, label))
    with progress_bar("Scoring", len(samples) * len(contenders)) as advance:
        evaluations = [scoring.evaluate(samples, c, tolerance, advance) for c in contenders]

    summary, *others = (
        evaluation.summary() | {"unanswered_files": c.unanswered(samples), "scored": c.title}
        for c, evaluation in zip(contenders, evaluations, strict=True)
    )
    summary |= {"split": split, "tolerance": tolerance}
    if others:
        summary |= {"against": others[0], "comparison": scoring.compare(*evaluations)}
    if csv:
        write_pieces(csv, tables.per_photo_table(evaluations))
    if report:
        from tongueseg.evaluation.report import report as html

        title = f"{data.absolute().name}: {split} photos"
        write_pieces(report, html(title, summary, evaluations, contenders))
    if as_json:
        print(json.dumps(summary, indent=2))
    else:
        _show(dataset, summary)


def _split_to_score(dataset: "Dataset", asked: str | None) -> str:
    present = {"all", *(sample.split for sample in dataset.samples)}
    if asked and asked not in present:
        raise DataError(f"{dataset.path} has no {asked} split")
    return asked or next(split for split in SPLITS if split in present)


def _contender_at(given: str, dataset: "Dataset", classes: tuple[str, ...]) -> "Contender":
    from tongueseg.evaluation.predictions import model_at, predictions_at

    path = Path(given)
    if given == "shipped":
        return model_at(None)
    if path.suffix.lower() in (".onnx", ".safetensors") or (path / MODEL_NAME).exists():
        return model_at(path)
    return predictions_at(path, dataset.samples, classes)


def _show(dataset: "Dataset", summary: dict[str, Any]) -> None:
    from tongueseg.evaluation import tables

    say(labelled.describe(dataset))
    if summary["split"] != "all":
        say(f"Only its {summary['split']} split is scored; --split chooses another.")
    for line in tables.opening_lines(summary):
        say(line)
    if summary["with_tongue"]:
        say_table(tables.score_rows(summary))
    for line in tables.closing_lines(summary):
        say(line)
