import json
from typing import Any

import click

from tongueseg.cli import labelled, options
from tongueseg.cli.terminal import Terminal, say, say_table


@click.command()
@options.model
@options.accurate
@options.min_probability
@click.option("--predictions", type=options.EXISTING, help="Masks or labels to score instead.")
@click.option("--resize", is_flag=True, help="Stretch predictions of another size to fit.")
@click.option("--against", help='A second model or set of predictions, or "shipped".')
@click.option(
    "--split",
    type=click.Choice(["train", "val", "test", "all"]),
    help="Default: test, else val, else all.",
)
@click.option(
    "--tolerance", type=click.FloatRange(0), default=2.0, help="Surface Dice's, in pixels."
)
@click.option("--csv", type=options.NEW_FILE, help="Write each photo's scores here.")
@click.option("--report", type=options.NEW_FILE, help="Write an HTML report here.")
@click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
@labelled.reading
@labelled.patients
def evaluate(as_json: bool, **arguments: Any) -> None:
    """Score a model, or any tool's predictions, against labelled photos."""
    from tongueseg.evaluation import evaluating, tables

    summary = evaluating.evaluate(reporter=Terminal(only_warnings=as_json), **arguments)
    if as_json:
        print(json.dumps(summary, indent=2))
        return
    if summary["split"] != "all":
        say(f"Only its {summary['split']} split is scored; --split chooses another.")
    for line in tables.opening_lines(summary):
        say(line)
    if summary["with_tongue"]:
        say_table(tables.score_rows(summary))
    for line in tables.closing_lines(summary):
        say(line)
