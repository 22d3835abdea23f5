"""The model card's accuracy tables: python -m benchmarks.accuracy DATA [--model M]"""

import argparse
from itertools import cycle
from pathlib import Path

import numpy as np

from benchmarks.tables import table
from benchmarks.variations import on_face, turned
from tongueseg import Segmenter
from tongueseg.evaluation.metrics import METRICS
from tongueseg.evaluation.scoring import evaluate
from tongueseg.evaluation.tables import figure
from tongueseg.geometry import iou
from tongueseg.labels.dataset import find_samples
from tongueseg.photo import open_photo

SETS = ("biohit", "closeup", "wild")


def evaluate_set(segmenter, data, name):
    samples = find_samples(data / name / "test")
    return evaluate(samples, lambda _, photo: segmenter.segment(photo).mask)


def varied_ious(segmenter, data):
    """Each tongue's IoU, by the way that its photo was changed. A miss scores 0."""
    faces = cycle(sorted(data.glob("no-tongue/test/images/face-*")))
    ious = {}
    for name in SETS:
        for sample in find_samples(data / name / "test"):
            labelled = sample.read()
            for title, (pixels, truth) in {
                "as taken": labelled,
                "turned by 90°": turned(*labelled),
                "a tenth of the frame's width, on a face": on_face(
                    *labelled, open_photo(next(faces)).pixels
                ),
            }.items():
                ious.setdefault(title, []).append(iou(segmenter.segment(pixels).mask, truth))
    return {title: np.array(values) for title, values in ious.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    segmenter, data = Segmenter(arguments.model), arguments.data

    sets = [evaluate_set(segmenter, data, name) for name in SETS]
    rows = [
        ["photos", *(len(s.photos) for s in sets)],
        ["misses", *(len(s.names("missed")) for s in sets)],
    ]
    rows += [[title, *(figure(key, s.mean(key)) for s in sets)] for key, title in METRICS.items()]
    print(table(["", *SETS], rows))

    rows = [
        [title, f"{(ious > 0.5).sum()} of {len(ious)}", f"{ious.mean():.4f}", (ious < 0.9).sum()]
        for title, ious in varied_ious(segmenter, data).items()
    ]
    print(table(["", "found (IoU over 0.5)", "mean IoU", "under IoU 0.9"], rows))

    empty = evaluate_set(segmenter, data, "no-tongue")
    print(f"False alarms: {len(empty.names('false_alarm'))} of {len(empty.photos)}")


if __name__ == "__main__":
    main()
