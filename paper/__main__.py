"""Train and score the rows of the paper's tables: python -m paper DATA. Run it again to resume."""

import argparse
import json
from pathlib import Path

from paper import report
from paper.experiment import raw_predictor, run_row, write_json
from paper.latency import measure_latencies
from paper.rows import PROTOCOLS, ROWS, recipe_for
from tongueseg._utils.files import write_atomically
from tongueseg.datasets.dataset import find_samples
from tongueseg.training.checkpoint import CHECKPOINT_NAME


def main(argv=None):
    parser = argparse.ArgumentParser(prog="python -m paper", description=__doc__)
    parser.add_argument("data", type=Path, help="holds train/ and test/, with images/ and masks/")
    parser.add_argument("--protocol", choices=PROTOCOLS, default="reduced")
    parser.add_argument("--rows", nargs="*", choices=ROWS, default=list(ROWS))
    parser.add_argument("-o", "--output", type=Path, default=Path("runs/paper"), help="for results")
    parser.add_argument("--runs", type=Path, default=Path("runs/paper-models"), help="for models")
    parser.add_argument("--no-report", action="store_true", help="if other work would skew timing")
    arguments = parser.parse_args(argv)
    output, runs = arguments.output / arguments.protocol, arguments.runs / arguments.protocol

    for name in arguments.rows:
        if not (output / f"{name}.json").exists():
            recipe = recipe_for(ROWS[name], PROTOCOLS[arguments.protocol])
            write_json(output / f"{name}.json", run_row(recipe, arguments.data, runs / name))
    if not arguments.no_report:
        _report(arguments.data, output, runs)


def _report(data, output, runs):
    paths = {name: output / f"{name}.json" for name in ROWS}
    results = {name: json.loads(path.read_text()) for name, path in paths.items() if path.exists()}
    networks = {ROWS[name].network for name in results}
    timed = output / "latency.json"
    latencies = json.loads(timed.read_text()) if timed.exists() else {}
    if networks - latencies.keys():
        latencies = measure_latencies(sorted(networks))
        write_json(timed, latencies)

    tables = report.tables(results, latencies)
    write_atomically(output / "tables.md", tables.encode())
    report.plot(results, latencies, output / "accuracy-latency.png")
    print(tables)
    trained = [name for name in ROWS if (runs / name / CHECKPOINT_NAME).exists()]
    if models := {name: raw_predictor(runs / name) for name in trained}:
        # Beside the models, not the results: it shows people's mouths.
        report.outlines(models, find_samples(data / "test")[:6], runs / "outlines.png")
        print(f"Outlines: {runs / 'outlines.png'}")


if __name__ == "__main__":
    main()
