import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tongueseg.cli import labelled
from tongueseg.cli.options import ModelOption
from tongueseg.cli.terminal import progress_bar, say, say_table
from tongueseg.errors import DataError
from tongueseg.files import write_pieces
from tongueseg.model_spec import MODEL_NAME

if TYPE_CHECKING:
    from tongueseg.evaluation.predictions import Contender
    from tongueseg.labels.dataset import Dataset


class Split(StrEnum):
    TEST = "test"
    VAL = "val"
    ALL = "all"
    TRAIN = "train"


def evaluate(
    data: labelled.DataArgument,
    model: ModelOption = None,
    predictions: Annotated[
        Path | None,
        typer.Option(exists=True, help="Score these masks or labels instead of a model."),
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(help='A second model or set of predictions to compare with, or "shipped".'),
    ] = None,
    split: Annotated[
        Split | None, typer.Option(help="Default: test if the set has it, else val, else all.")
    ] = None,
    tolerance: Annotated[float, typer.Option(min=0, help="Surface Dice's, in pixels.")] = 2,
    csv: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write each photo's scores here.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write an HTML report here.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only JSON.")] = False,
    label: labelled.LabelOption = None,
    format: labelled.FormatOption = None,
    photos: labelled.PhotosOption = None,
    patient_pattern: labelled.PatientPatternOption = None,
    patient_table: labelled.PatientTableOption = None,
    patient_column: labelled.PatientColumnOption = "patient",
) -> None:
    """Score a model, or any tool's predictions, against labelled photos."""
    if model and predictions:
        raise typer.BadParameter("give --model or --predictions, not both")
    if against and against != "shipped" and not Path(against).exists():
        raise typer.BadParameter(f"{against} does not exist", param_hint="--against")
    for path, suffix in ((csv, ".csv"), (report, ".html")):
        if path and (path.suffix.lower() != suffix or path == patient_table):
            raise typer.BadParameter(f"{path} must be a {suffix} file of its own")

    from tongueseg.evaluation import scoring, tables
    from tongueseg.evaluation.predictions import model_at, predictions_at

    options = labelled.SetOptions(
        label, format, photos, patient_pattern, patient_table, patient_column
    )
    dataset = options.read(data)
    labelled.require_sound(dataset)
    split = _split_to_score(dataset, split)
    samples = [sample for sample in dataset.samples if split in (sample.split, Split.ALL)]
    contenders = [
        predictions_at(predictions, dataset.samples, label or ())
        if predictions
        else model_at(model)
    ]
    if against:
        contenders.append(_contender_at(against, dataset, label or []))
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


def _split_to_score(dataset: "Dataset", asked: Split | None) -> Split:
    present = {Split.ALL, *(sample.split for sample in dataset.samples)}
    if asked and asked not in present:
        raise DataError(f"{dataset.path} has no {asked} split")
    return asked or next(split for split in Split if split in present)


def _contender_at(given: str, dataset: "Dataset", classes: list[str]) -> "Contender":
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
    if summary["split"] != Split.ALL:
        say(f"Only its {summary['split']} split is scored; --split chooses another.")
    for line in tables.opening_lines(summary):
        say(line)
    if summary["with_tongue"]:
        say_table(tables.score_rows(summary))
    for line in tables.closing_lines(summary):
        say(line)
