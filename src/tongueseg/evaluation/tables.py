"""An evaluation as rows, for the terminal, the report and the CSV file alike."""

from collections.abc import Iterator, Sequence
from typing import Any

from tongueseg._utils.reporting import first_few
from tongueseg.evaluation.metrics import DISTANCES, METRICS
from tongueseg.evaluation.scoring import Evaluation
from tongueseg.io.spreadsheet import encode_table, path_cell


def figure(metric: str, value: float, sign: str = "") -> str:
    """With as many decimals as suit the metric. A `sign` of "+" marks a difference."""
    return f"{value:{sign}.{2 if metric in DISTANCES else 4}f}"


def interval(metric: str, ends: Sequence[float] | None, sign: str = "") -> str:
    """Both ends, as `figure` writes them."""
    return " to ".join(figure(metric, end, sign) for end in ends) if ends else "unknown"


def score_rows(summary: dict[str, Any]) -> list[list[str]]:
    """With a header. `summary` is what `evaluate --json` prints."""
    rows = [["", "mean", "95% interval"]]
    rows += [
        [title, figure(metric, summary[metric]), interval(metric, summary["intervals"][metric])]
        for metric, title in METRICS.items()
    ]
    if other := summary.get("against"):
        rows[0] += ["the other", "difference", "95% interval", "verdict"]
        for row, (metric, gap) in zip(rows[1:], summary["comparison"].items(), strict=True):
            row += [figure(metric, other[metric]), figure(metric, gap["difference"], "+")]
            row += [interval(metric, gap["interval"], "+"), gap["verdict"]]
    return rows


def opening_lines(summary: dict[str, Any]) -> Iterator[str]:
    """What was scored, on how many photos."""
    yield (
        f"Photos: {summary['count']:,}, of which {summary['with_tongue']:,} have a tongue and "
        f"{summary['without_tongue']:,} have none."
    )
    other = summary.get("against")
    yield f"Scored: {summary['scored']}." + (f" The other: {other['scored']}." if other else "")


def closing_lines(summary: dict[str, Any], whose: str = "") -> Iterator[str]:
    """The failures, by name."""
    for title, key, among in (
        ("Misses", "missed_files", "with_tongue"),
        ("False alarms", "false_alarm_files", "without_tongue"),
        ("No prediction, scored as an empty mask", "unanswered_files", "count"),
        ("Labels turned or rescaled to fit their photos", "adjusted_files", "count"),
    ):
        if names := summary.get(key):
            yield f"{title}{whose}: {len(names):,} of {summary[among]:,} ({first_few(names)})"
        elif among != "count":
            yield f"{title}{whose}: 0 of {summary[among]:,}"
    if "against" in summary:
        yield from closing_lines(summary["against"], " (the other)")
    elif summary["misses"] and not whose:
        yield "A miss stays in each mean, as no overlap and as a distance of the photo's diagonal."


def per_photo_table(evaluations: Sequence[Evaluation]) -> Iterator[bytes]:
    """CSV, for one evaluation or for two of the same photos."""
    prefixes = ("", "against_")[: len(evaluations)]
    header = ["file", "split", *(p + name for p in prefixes for name in ("outcome", *METRICS))]

    def rows() -> Iterator[list[object]]:
        for photos in zip(*(evaluation.photos for evaluation in evaluations), strict=True):
            row: list[object] = [path_cell(photos[0].sample.name), photos[0].sample.split]
            for photo in photos:
                scores = photo.scores
                row += [photo.outcome, *(round(scores[m], 6) if scores else None for m in METRICS)]
            yield row

    return encode_table(header, rows())
