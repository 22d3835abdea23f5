from pathlib import Path

import click

from tongueseg.cli import options
from tongueseg.cli.terminal import Terminal, say, say_table
from tongueseg.errors import needs_extra


@click.command("train-signs")
@click.argument("photos", type=options.FOLDER)
@click.option("--grades", type=options.FILE, required=True, help="A CSV or Excel file of grades.")
@options.output("The .onnx file to write, for --signs-model.", options.NEW_FILE)
@click.option("--recipe", type=options.FILE, help="A TOML recipe, in place of fine-tuning.")
def train_signs(photos: Path, grades: Path, output: Path, recipe: Path | None) -> None:
    """Fine-tune the grades of cracks and tooth marks on a table of your own."""
    with needs_extra("train", "training"):
        from tongueseg.training.signs import training

    agreement = training.train_signs(photos, grades, output, recipe=recipe, reporter=Terminal())
    say(f"Wrote {output}.")
    if agreement:
        say("The share of validation photos that get your grade:")
        rows = [
            [sign, *(f"{s:.0%}" for s in shares.values())] for sign, shares in agreement.items()
        ]
        say_table([["", *next(iter(agreement.values()))], *rows])
