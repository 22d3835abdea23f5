"""Table II at 512: go on from one checkpoint under each loss, for equal steps and several seeds.

python -m paper.branches DATA TRUNK, where TRUNK is a run that has seen only BCE and F1.
"""

import argparse
import json
from pathlib import Path

from paper import report
from paper.experiment import run_row, write_json
from paper.rows import LOSS_ROWS, PAPER_RECIPE, ROWS
from tongueseg._utils.files import write_atomically
from tongueseg.training.checkpoint import Checkpoint
from tongueseg.training.recipe import read_recipe

SEEDS = (1, 2, 3)
STEPS = 50


def branch_recipe(trunk, row, seed, steps):
    """The trunk's last phase again, with the row's loss as the paper weighs it."""
    recipe = Checkpoint.load(trunk).recipe
    phase = recipe.phases[-1].model_dump() | {
        "steps": steps,
        "loss": read_recipe(PAPER_RECIPE).phases[0].loss.model_dump() | ROWS[row].loss,
    }
    return recipe.changed({"start_from": str(trunk.resolve()), "seed": seed, "phases": [phase]})


def main(argv=None):
    parser = argparse.ArgumentParser(prog="python -m paper.branches", description=__doc__)
    parser.add_argument("data", type=Path, help="holds train/ and test/, with images/ and masks/")
    parser.add_argument("trunk", type=Path, help="a run's folder, or a checkpoint")
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("-o", "--output", type=Path, default=Path("runs/paper/branches"))
    parser.add_argument("--runs", type=Path, default=Path("runs/paper-models/branches"))
    arguments = parser.parse_args(argv)

    results = {row: [] for row in LOSS_ROWS}
    for seed in SEEDS:
        for row in LOSS_ROWS:
            if not (path := arguments.output / f"{row}-{seed}.json").exists():
                recipe = branch_recipe(arguments.trunk, row, seed, arguments.steps)
                write_json(path, run_row(recipe, arguments.data, arguments.runs / path.stem))
            results[row].append(json.loads(path.read_text()))
    write_atomically(
        arguments.output / "tables.md", (text := report.branch_table(results)).encode()
    )
    print(text)


if __name__ == "__main__":
    main()
