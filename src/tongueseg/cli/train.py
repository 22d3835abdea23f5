from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tongueseg.cli import labelled, options
from tongueseg.cli.export import export_and_report
from tongueseg.cli.terminal import counted, say
from tongueseg.errors import DataError, needs_extra
from tongueseg.model_spec import MODEL_NAME

if TYPE_CHECKING:
    from tongueseg.labels.sample import Sample
    from tongueseg.training.run import Progress


@click.command()
@options.output("The run's folder.")
@click.option(
    "--minutes", type=click.FloatRange(0.01), help="Time budget. Default: 10, or the recipe's."
)
@click.option("--start-from", type=options.EXISTING, help="A run. Default: the shipped model.")
@click.option("--recipe", type=options.FILE, help="A TOML recipe, in place of fine-tuning.")
@click.option("--processes", type=options.COUNT, help="On each machine. Default: one for each GPU.")
@click.option("--machines", type=options.COUNT, help="How many train together.")
@labelled.reading
@labelled.patients
def train(
    data: Path,
    output: Path,
    minutes: float | None,
    start_from: Path | None,
    recipe: Path | None,
    processes: int | None,
    machines: int | None,
    **reading: Any,
) -> None:
    """Fine-tune the model on your photos, export it and compare. Run it again to resume."""
    with needs_extra("train", "training"):
        from tongueseg.cli.before_and_after import show_outcome
        from tongueseg.training import fine_tuning, loop
        from tongueseg.training.checkpoint import Checkpoint
        from tongueseg.training.recipe import read_recipe
        from tongueseg.training.run import Run
        from tongueseg.training.splitting import Split, all_of, split_sets

    def samples_in(path: Path) -> list["Sample"]:
        dataset = labelled.SetOptions(**reading).read(path)
        labelled.require_sound(dataset, against_model=not recipe)
        say(labelled.describe(dataset))
        return dataset.samples

    base = start_from and str(start_from.resolve())
    given = {"minutes": minutes, "start_from": base, "processes": processes, "machines": machines}
    if recipe:
        settings = read_recipe(recipe).changed(given)
        split = split_sets(data, settings, samples_in)
    else:
        samples = samples_in(data)
        tongues = sum(bool(sample.has_tongue) for sample in samples if sample.split != "test")
        given["processes"] = processes = processes or fine_tuning.default_processes()
        everywhere = processes * (machines or 1)
        settings = fine_tuning.fine_tuning_recipe(base or "shipped", max(tongues, 1), everywhere)
        settings = settings.changed(given)
        split = split_sets(data, settings, lambda _: samples) if tongues else Split({}, {})
        if not all(any(s.has_tongue for s in all_of(side)) for side in split):
            raise DataError(
                f"{data} needs photos with a tongue both to train on and to validate on, "
                "of different patients and outside its test split"
            )
        Run(output).refuse_other(split)

    training, validation = map(all_of, split)
    say(f"Training {settings.network} on {len(training):,} photos; {len(validation):,} validate.")
    if not loop.train(settings, split, output, _report):
        say(f"{output} had finished already. To train afresh, name another folder.")
    if loop.is_first_machine(settings):
        checkpoint = Checkpoint.load(output)
        if checkpoint.score is not None:
            say(f"The best checkpoint was that of step {checkpoint.step:,}.")
        export_and_report(checkpoint, output / MODEL_NAME, [s.open for s in training])
        if any(sample.has_tongue for sample in validation):
            say(f"On {counted(len(validation), 'validation photo')}:")
            show_outcome(output, settings.start_from, validation)


def _report(progress: "Progress") -> None:
    left = timedelta(seconds=round((progress.steps - progress.step) * progress.seconds_per_step))
    scores = ", ".join(f"{name} {iou:.4f}" for name, iou in progress.validation_iou.items())
    say(
        f"step {progress.step}/{progress.steps}, {left} left, loss {progress.loss:.4f}"
        + f", validation IoU: {scores}" * bool(scores)
    )
