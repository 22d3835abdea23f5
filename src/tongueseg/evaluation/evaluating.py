"""`evaluate`: score a model, or any tool's predictions, against a labelled set."""

from pathlib import Path
from typing import Any

from tongueseg._utils.files import write_pieces
from tongueseg._utils.reporting import Reporter
from tongueseg.datasets.checking import Opened
from tongueseg.datasets.dataset import Dataset
from tongueseg.datasets.loading import AnyPath, SetOptions, describe, require_sound
from tongueseg.errors import DataError, SettingError
from tongueseg.evaluation import scoring, tables
from tongueseg.evaluation.metrics import SURFACE_TOLERANCE
from tongueseg.evaluation.predictions import Contender, contender_at, model_at, predictions_at
from tongueseg.evaluation.report import report as html_report
from tongueseg.inference.segmenter import shipped_mask

SPLITS = ("test", "val", "all", "train")  # the first that a set has is the default


def evaluate(
    data: AnyPath,
    model: AnyPath | None = None,
    *,
    accurate: bool = False,
    min_probability: float | None = None,
    predictions: AnyPath | None = None,
    resize: bool = False,
    against: AnyPath | None = None,
    split: str | None = None,
    tolerance: float = SURFACE_TOLERANCE,
    csv: AnyPath | None = None,
    report: AnyPath | None = None,
    reporter: Reporter | None = None,
    **set_options: Any,
) -> dict[str, Any]:
    """Score a model, or another tool's predictions, against labelled photos.

    Args:
        data: a labelled set's folder, one file of labels, or a results folder.
        model: an `.onnx` file, a training run's folder or "shipped", which is the default.
        accurate, min_probability: run that model as `Segmenter` does with them.
        predictions: masks or labels to score in place of a model.
        resize: stretch predictions of another size, such as a network's, over their photos.
        against: a second model or set of predictions, to compare with.
        split: "train", "val", "test" or "all"; by default test, else val, else all.
        tolerance: of surface Dice, in pixels.
        csv, report: files to write each photo's scores, and an HTML report, to.
        reporter: receives progress and warnings.
        **set_options: `label`, `format`, `photos`, `patient_pattern`, `patient_table` and
            `patient_column`, as for the command.

    Returns:
        The means, their intervals and the failures: what `tongueseg evaluate --json` prints.

    Raises:
        DataError: if the set has errors, which it lists.
    """
    options, reporter = SetOptions(**set_options), reporter or Reporter()
    if predictions and (model or accurate or min_probability is not None):
        raise SettingError("--predictions goes with neither --model nor its options")
    if against and against != "shipped" and not Path(against).exists():
        raise SettingError(f"there is nothing to compare --against: {against} does not exist")
    for path, suffix in ((csv, ".csv"), (report, ".html")):
        if path and (Path(path).suffix.lower() != suffix or _is_same(path, options.patient_table)):
            raise SettingError(f"{path} must be a {suffix} file of its own")

    dataset = options.read(data)
    if dataset.errors:
        require_sound(dataset, shipped_mask, reporter)
    split = _split_to_score(dataset, split)
    if predictions:
        contenders = [predictions_at(Path(predictions), dataset.samples, options.classes, resize)]
    else:
        contenders = [model_at(model, accurate, min_probability)]
    if against:
        contenders.append(contender_at(Path(against), dataset.samples, options.classes, resize))
    evaluations = _score(dataset, split, contenders, tolerance, reporter)
    samples = [photo.sample for photo in evaluations[0].photos]
    reporter.say(describe(dataset))

    summary, *others = (
        evaluation.summary() | {"unanswered_files": c.unanswered(samples), "scored": c.title}
        for c, evaluation in zip(contenders, evaluations, strict=True)
    )
    adjusted = [sample.name for sample in samples if sample.name in dataset.adjustments]
    summary |= {"split": split, "tolerance": tolerance, "adjusted_files": adjusted}
    if others:
        summary |= {"against": others[0], "comparison": scoring.compare(*evaluations)}
    if csv:
        write_pieces(Path(csv), tables.per_photo_table(evaluations))
    if report:
        title = f"{Path(data).absolute().name}: {split} photos"
        write_pieces(Path(report), html_report(title, summary, evaluations, contenders))
    return summary


def _score(
    dataset: Dataset, split: str, contenders: list[Contender], tolerance: float, reporter: Reporter
) -> list[scoring.Evaluation]:
    """The split's photos are scored as the whole set is checked."""

    def scores(opened: Opened) -> list[scoring.Scored]:
        sample, _, photo, truth = opened
        wanted = contenders if split in (sample.split, "all") else []
        return [scoring.scored(sample, c(sample, photo), truth, tolerance) for c in wanted]

    rows = require_sound(dataset, shipped_mask, reporter, visit=scores)
    # Only now do the samples know their duplicates.
    pairs = [(sample, row) for sample, row in zip(dataset.samples, rows, strict=True) if row]
    return [
        scoring.Evaluation([row[number]._replace(sample=sample) for sample, row in pairs])
        for number in range(len(contenders))
    ]


def _is_same(path: AnyPath, other: AnyPath | None) -> bool:
    return other is not None and Path(path).resolve() == Path(other).resolve()


def _split_to_score(dataset: Dataset, asked: str | None) -> str:
    present = {"all", *(sample.split for sample in dataset.samples)}
    if asked and asked not in present:
        raise DataError(f"{dataset.path} has no {asked} split")
    return asked or next(split for split in SPLITS if split in present)
