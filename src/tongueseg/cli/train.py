from typing import Any

import click

from tongueseg._utils.reporting import counted
from tongueseg.cli import labelled, options
from tongueseg.cli.terminal import Terminal, say, say_table
from tongueseg.errors import needs_extra


@click.command()
@options.output("The run's folder.")
@click.option(
    "--minutes", type=click.FloatRange(0.01), help="Time budget. Default: 10, or the recipe's."
)
@click.option("--start-from", metavar="PATH", help="A run. Default: the shipped model.")
@click.option("--recipe", type=options.FILE, help="A TOML recipe, in place of fine-tuning.")
@click.option("--processes", type=options.COUNT, help="On each machine. Default: one for each GPU.")
@click.option("--machines", type=options.COUNT, help="How many train together.")
@labelled.reading
@labelled.patients
def train(**arguments: Any) -> None:
    """Fine-tune the model on your photos, export it and compare. Run it again to resume."""
    with needs_extra("train", "training"):
        from tongueseg.training import training

    if comparison := training.train(reporter=Terminal(), **arguments).comparison:
        say(f"On {counted(len(comparison.after.evaluation.photos), 'validation photo')}:")
        say_table(comparison.rows())
        for line in comparison.conclusions():
            say(line)
