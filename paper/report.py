"""Tables, the plot and the outlines, from the rows that have finished."""

from statistics import fmean, stdev

import cv2
import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from benchmarks.tables import table
from paper.rows import LOSS_ROWS, ROWS, TABLES, TRUNK
from tongueseg.geometry import box_around, frame_of

COLUMNS = {
    "iou": "IoU",
    "iou_two_class": "two-class IoU",
    "pa": "PA",
    "f1": "F1",
    "bf1_3": "BF1 3",
    "bf1_5": "BF1 5",
    "bf1_7": "BF1 7",
}
BRANCH_METRICS = ("iou", "bf1_3", "bf1_5", "bf1_7")
STILL_FALLING = 0.05
TILE = 240


def has_converged(losses):
    """Whether the last fifth of training lowered the loss by less than 5%."""
    values = list(losses.values())
    fifth = max(len(values) // 5, 1)
    earlier = values[-2 * fifth : -fifth]
    return bool(earlier) and fmean(values[-fifth:]) > (1 - STILL_FALLING) * fmean(earlier)


def tables(results, latencies):
    """Markdown. Differences are from BGHNet, with two standard errors over the test photos."""
    header = ["", *COLUMNS.values(), "ΔIoU", "ΔBF1 3", "M params", "GMAC", "ms"]
    return "\n".join(
        f"### {title}\n\n" + table(header, [_cells(name, results, latencies) for name in names])
        for title, names in TABLES.items()
    )


def _cells(name, results, latencies):
    row, result = ROWS[name], results.get(name)
    if result is None:
        return [row.title, "not run", *[""] * (len(COLUMNS) + 4)]
    reference = results.get("bghnet") if name != "bghnet" else None
    return [
        row.title + ("" if has_converged(result["losses"]) else " †"),
        *(f"{result['means'][metric]:.4f}" for metric in COLUMNS),
        *(_difference(result, reference, m) if reference else "" for m in ("iou", "bf1_3")),
        f"{result['parameters'] / 1e6:.2f}",
        f"{result['multiply_adds'] / 1e9:.1f}",
        f"{latencies[row.network]:.0f}" if row.network in latencies else "",
    ]


def _difference(result, reference, metric):
    gaps = np.subtract(result["per_photo"][metric], reference["per_photo"][metric]).tolist()
    return f"{fmean(gaps):+.4f} ± {2 * stdev(gaps) / len(gaps) ** 0.5:.4f}"


def branch_table(results):
    """Markdown, from each loss's results by seed. A seed gives every loss the same batches."""

    def spread(values, sign=""):
        return f"{fmean(values):{sign}.4f} ± {stdev(values):.4f}"

    def cells(name):
        means = {m: np.array([seed["means"][m] for seed in results[name]]) for m in BRANCH_METRICS}
        control = {m: [seed["means"][m] for seed in results[TRUNK]] for m in ("iou", "bf1_3")}
        gains = (spread((means[m] - control[m]).tolist(), "+") for m in control)
        scores = (spread(values.tolist()) for values in means.values())
        return [ROWS[name].title, *scores, *(("", "") if name == TRUNK else gains)]

    header = ["", *(COLUMNS[metric] for metric in BRANCH_METRICS), "ΔIoU", "ΔBF1 3"]
    return table(header, [cells(name) for name in LOSS_ROWS])


def plot(results, latencies, path):
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    titles = {"iou": "foreground IoU", "bf1_3": "boundary F1, window 3"}
    for axes, (metric, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        for name in TABLES["Table III: other networks"]:
            if name in results and name in latencies:
                point = latencies[name], results[name]["means"][metric]
                axes.scatter(*point, color="tab:red" if name == "bghnet" else "tab:blue")
                axes.annotate(ROWS[name].title, point, xytext=(5, 4), textcoords="offset points")
        axes.set(xscale="log", xlabel="milliseconds at 512 x 512", ylabel=title)
        axes.margins(0.2)
    figure.savefig(path, dpi=110)


def outlines(predictors, samples, path):
    """Like Figs. 7 and 8: a column for each model, its outline green and the label's blue."""
    lines = []
    for sample in samples:
        pixels, truth = sample.read()
        window = box_around(truth).grown(0.2, frame_of(truth))
        tiles = []
        for name, predict in predictors.items():
            drawn = pixels.copy()
            for mask, colour in ((truth, (40, 90, 255)), (predict(pixels), (0, 255, 140))):
                contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, 1)
                cv2.drawContours(drawn, contours, -1, colour, 1, cv2.LINE_AA)
            tile = cv2.resize(drawn[window.slices], (TILE, TILE))
            tiles.append(cv2.putText(tile, ROWS[name].title, (4, 16), 0, 0.5, (255, 255, 255)))
        lines.append(np.hstack(tiles))
    Image.fromarray(np.vstack(lines)).save(path)
