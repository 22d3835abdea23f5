"""An evaluation as one HTML file: the scores, their distributions and the worst cases."""

import base64
from collections.abc import Iterator, Sequence
from html import escape
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image

from tongueseg.evaluation import tables
from tongueseg.evaluation.metrics import METRICS
from tongueseg.evaluation.scoring import Evaluation, Predictor, Scored
from tongueseg.geometry import box_around, resample
from tongueseg.io.drawing import draw_outline
from tongueseg.io.pages import page

PLOTTED = ("iou", "boundary_iou", "hd95")
BINS = 24
WORST_SHOWN = 12
TILE = 420
MOUTH_MARGIN = 0.2
LABEL_COLOUR = (70, 140, 255)
COLOURS = ((0, 255, 140), (255, 160, 30))  # of the scored answer and of the other


def report(
    title: str,
    summary: dict[str, Any],
    evaluations: Sequence[Evaluation],
    predictors: Sequence[Predictor],
) -> Iterator[bytes]:
    """The page's content. `predictors` gave the `evaluations`, and draw the worst cases again."""

    def body() -> Iterator[str]:
        yield f"<p>{'<br>'.join(map(escape, tables.opening_lines(summary)))}</p>"
        if summary["with_tongue"]:
            yield _table(tables.score_rows(summary))
        yield f"<p>{'<br>'.join(map(escape, tables.closing_lines(summary)))}</p>"
        two = len(evaluations) > 1
        if summary["with_tongue"]:
            yield "<h2>Distributions</h2>"
            if two:
                yield "<p>Green is scored, orange the other.</p>"
            yield '<div class="grid" style="--cell: 19rem">'
            yield from (_histogram(metric, evaluations) for metric in PLOTTED)
            yield "</div>"
        first = evaluations[0]
        for heading, photos in {
            "Worst cases": sorted(first.tongues, key=lambda photo: photo.scores["iou"]),
            "False alarms": [photo for photo in first.photos if photo.outcome == "false_alarm"],
        }.items():
            if photos:
                legend = "The label is blue, the answer green"
                if two:
                    legend += ", the other's orange"
                yield f'<h2>{heading}</h2><p>{legend}.</p><div class="grid">'
                yield from (_case(photo, predictors) for photo in photos[:WORST_SHOWN])
                yield "</div>"

    return page(title, body())


def _table(rows: list[list[str]]) -> str:
    lines = (
        "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
        for row, tag in zip(rows, ["th"] + ["td"] * len(rows), strict=False)
    )
    return f'<div class="scroll"><table><tr>{"<tr>".join(lines)}</table></div>'


def _histogram(metric: str, evaluations: Sequence[Evaluation]) -> str:
    """Of the tongues found: a miss would squeeze them all into one bar."""
    series = [[p.scores[metric] for p in e.tongues if p.found] for e in evaluations]
    edges = np.histogram_bin_edges(np.concatenate(series), BINS)
    counts = np.array([np.histogram(values, edges)[0] for values in series])
    width, tallest = 300 / BINS / len(series), max(int(counts.max()), 1)
    bars = "".join(
        f'<rect x="{(place * len(series) + which) * width:.1f}" '
        f'y="{120 - 105 * count / tallest:.1f}" '
        f'width="{width - 1:.1f}" height="{105 * count / tallest:.1f}" '
        f'fill="var(--{("accent", "other")[which]})"><title>{count} photos</title></rect>'
        for (which, place), count in np.ndenumerate(counts)
    )
    ticks = "".join(
        f'<text x="{300 * place / BINS}" y="135" text-anchor="{anchor}">'
        f"{tables.figure(metric, edges[place])}</text>"
        for place, anchor in ((0, "start"), (BINS // 2, "middle"), (BINS, "end"))
    )
    caption = f"{METRICS[metric]}, over the tongues found. The tallest bar is {tallest}."
    return (
        f'<figure><svg viewBox="0 0 300 140" role="img" aria-label="{caption}">{bars}{ticks}'
        f'<path d="M0 120H300" stroke="gray"/></svg><figcaption>{caption}</figcaption></figure>'
    )


def _case(scored: Scored, predictors: Sequence[Predictor]) -> str:
    """Cropped to the mouth, so that the report shows no face."""
    photo = scored.sample.open()
    answers = [predict(scored.sample, photo) for predict in predictors]
    truth = scored.sample.truth(photo).mask
    box = box_around(truth) or box_around(answers[0])
    assert box
    window = box.grown(MOUTH_MARGIN, photo.frame)
    scale = TILE / max(window.size)
    size = max(round(window.width * scale), 1), max(round(window.height * scale), 1)
    pixels, window = photo.view(window, size)
    pixels = pixels.copy()
    for mask, colour in [(truth, LABEL_COLOUR), *reversed([*zip(answers, COLOURS, strict=False)])]:
        draw_outline(pixels, resample(mask[window.slices] * np.uint8(255), size) > 127, colour, 2)
    jpeg = BytesIO()
    Image.fromarray(pixels).save(jpeg, "JPEG", quality=88, subsampling=0)
    name = escape(scored.sample.name)
    note = scored.outcome.replace("_", " ")
    if note == "found":
        note = f"IoU {scored.scores['iou']:.3f}, HD95 {scored.scores['hd95']:.1f} pixels"
    return (
        f'<figure><img alt="{name}" src="data:image/jpeg;base64,'
        f'{base64.b64encode(jpeg.getvalue()).decode()}">'
        f"<figcaption><b>{name}</b><br>{note}</figcaption></figure>"
    )
