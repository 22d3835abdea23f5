"""`train`: from labelled photos to an exported model, compared with the one it started from."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from tongueseg._utils.reporting import Reporter
from tongueseg.datasets.loading import AnyPath, SetOptions, describe, require_sound
from tongueseg.datasets.sample import Sample
from tongueseg.errors import DataError
from tongueseg.inference.model_spec import MODEL_NAME
from tongueseg.inference.runtime import SHIPPED
from tongueseg.inference.segmenter import shipped_mask
from tongueseg.training import fine_tuning, loop
from tongueseg.training.checkpoint import Checkpoint
from tongueseg.training.comparison import Comparison, compare_with_base
from tongueseg.training.export.exporting import export
from tongueseg.training.recipe import Recipe, read_recipe
from tongueseg.training.run import Progress, Run
from tongueseg.training.splitting import Split, all_of, split_sets


@dataclass(frozen=True)
class Trained:
    """`model` is the exported file. `comparison` is None if no validation photo has a tongue."""

    model: Path
    comparison: Comparison | None = None


def train(
    data: AnyPath,
    output: AnyPath,
    *,
    minutes: float | None = None,
    start_from: AnyPath | None = None,
    recipe: AnyPath | None = None,
    processes: int | None = None,
    machines: int | None = None,
    reporter: Reporter | None = None,
    **set_options: Any,
) -> Trained:
    """Fine-tune the shipped model on labelled photos, or follow a recipe. Call again to resume.

    Args:
        data: a labelled set's folder or a results folder; with a recipe, the folder of its sets.
        output: the run's folder, which `Segmenter` then takes as a model.
        minutes: the time budget; by default 10, or the recipe's.
        start_from: a run or checkpoint to go on from.
        recipe: a TOML file, in place of fine-tuning's defaults.
        processes, machines: for data-parallel training.
        reporter: receives progress and warnings. With several processes it must be picklable.
        **set_options: as for `evaluate`.

    Raises:
        DataError: if the set has errors, or is not the one that the run began with.
    """
    options, reporter, run = SetOptions(**set_options), reporter or Reporter(), Run(Path(output))

    def samples_in(path: Path) -> list[Sample]:
        dataset = options.read(path)
        require_sound(dataset, shipped_mask, reporter, against_model=not recipe)
        reporter.say(describe(dataset))
        return dataset.samples

    base = str(Path(start_from).resolve()) if start_from and start_from != SHIPPED else start_from
    given = {"minutes": minutes, "start_from": base, "processes": processes, "machines": machines}
    if recipe:
        settings = run.with_its_defaults(read_recipe(Path(recipe)).changed(given))
        split = split_sets(Path(data), settings, samples_in)
    else:
        settings, split = _plan_fine_tuning(Path(data), run, given, samples_in)
    run.refuse_other(split)

    training, validation = map(all_of, split)
    reporter.say(
        f"Training {settings.network} on {len(training):,} photos; {len(validation):,} validate."
    )
    if not loop.train(settings, split, run.folder, partial(_report, reporter)):
        reporter.say(f"{output} had finished already. To train afresh, name another folder.")
    model = run.folder / MODEL_NAME
    if not loop.is_first_machine(settings):
        return Trained(model)
    checkpoint = Checkpoint.load(run.folder)
    if checkpoint.score is not None:
        reporter.say(f"The best checkpoint was that of step {checkpoint.step:,}.")
    reporter.say(export(checkpoint, model, [sample.open for sample in training]).describe(model))
    if not any(sample.has_tongue for sample in validation):
        return Trained(model)
    return Trained(model, compare_with_base(run, validation))


def _plan_fine_tuning(
    data: Path, run: Run, given: dict[str, Any], samples_in: Callable[[Path], list[Sample]]
) -> tuple[Recipe, Split]:
    samples = samples_in(data)
    if run.last.exists():  # it goes on as it began, whichever release that was under
        recipe = Checkpoint.load(run.last).recipe
    else:
        given["processes"] = given["processes"] or fine_tuning.default_processes()
        everywhere = given["processes"] * (given["machines"] or 1)
        recipe = fine_tuning.fine_tuning_recipe(given["start_from"] or SHIPPED, samples, everywhere)
    recipe, split = recipe.changed(given), Split({}, {})
    if any(sample.has_tongue for sample in samples if sample.split != "test"):
        split = split_sets(data, recipe, lambda _: samples)
    if not all(any(sample.has_tongue for sample in all_of(side)) for side in split):
        raise DataError(
            f"{data} needs photos with a tongue both to train on and to validate on, "
            "of different patients and outside its test split"
        )
    return recipe, split


def _report(reporter: Reporter, progress: Progress) -> None:
    left = timedelta(seconds=round((progress.steps - progress.step) * progress.seconds_per_step))
    scores = ", ".join(f"{name} {iou:.4f}" for name, iou in progress.validation_iou.items())
    line = f"step {progress.step}/{progress.steps}, {left} left, loss {progress.loss:.4f}"
    if scores:
        line += f", validation IoU: {scores}"
    if progress.validation_accuracy is not None:
        line += f", the classifier's validation accuracy {progress.validation_accuracy:.4f}"
    reporter.say(line)
