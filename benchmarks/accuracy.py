"""The model card's tables: python -m benchmarks.accuracy DATA [--model M]"""

import argparse
from itertools import cycle
from pathlib import Path

import numpy as np

from benchmarks.tables import table
from benchmarks.variations import CONDITIONS, on_face, tilted
from tongueseg import Segmenter
from tongueseg._utils.parallel import in_order
from tongueseg.datasets.dataset import find_samples
from tongueseg.evaluation.bootstrap import intervals
from tongueseg.evaluation.metrics import METRICS
from tongueseg.evaluation.scoring import score_all
from tongueseg.evaluation.tables import figure, interval
from tongueseg.geometry import iou
from tongueseg.io.photo import open_photo

SETS = ("biohit", "closeup", "wild")
VERDICT_SETS = ("faces", "no-tongue", "look-alikes")
OTHER_THRESHOLDS = (0.05, 0.9)
AS_TAKEN = "as taken"
GOLDEN_ANGLE = 137.508  # its multiples spread evenly around the circle
WORST, REVIEWED = 0.05, 0.1


def evaluate_set(segmenter, data, name):
    samples = find_samples(data / name / "test")
    return score_all(samples, lambda _, photo: segmenter.segment(photo).mask)


def held_back(data):
    """The test tongues, and faces to put them on."""
    tongues = [sample for name in SETS for sample in find_samples(data / name / "test")]
    return tongues, sorted(data.glob("no-tongue/test/images/face-*"))


def versions(labelled, number, face):
    yield AS_TAKEN, labelled
    yield from ((title, change(*labelled)) for title, change in CONDITIONS.items())
    yield "any rotation", tilted(*labelled, number * GOLDEN_ANGLE)
    yield "a tenth of the frame's width, on a face", on_face(*labelled, open_photo(face).pixels)


def varied_scores(segmenter, samples, faces):
    """Each tongue's IoU and confidence, by the way that its photo was changed. A miss scores 0."""

    def scored(job):
        number, (sample, face) = job
        return {
            title: (iou((result := segmenter.segment(pixels)).mask, truth), result.confidence)
            for title, (pixels, truth) in versions(sample.read(), number, face)
        }

    photos = [row for _, row in in_order(scored, enumerate(zip(samples, cycle(faces))))]
    return {title: np.array([photo[title] for photo in photos]).T for title in photos[0]}


def scores_table(sets):
    def cell(scored, key):
        return f"{figure(key, scored.mean(key))} ({interval(key, scored.intervals[key])})"

    rows = [
        ["photos", *(len(s.photos) for s in sets)],
        ["misses", *(len(s.names("missed")) for s in sets)],
        *([title, *(cell(s, key) for s in sets)] for key, title in METRICS.items()),
    ]
    return table(["", *SETS], rows)


def modes_table(model, data):
    rows = []
    for title, accurate in {"default": False, "`--accurate`": True}.items():
        segmenter = Segmenter(model, 1, accurate=accurate)
        sets = [evaluate_set(segmenter, data, name) for name in SETS]
        poor = sum(photo.scores["iou"] < 0.9 for scored in sets for photo in scored.tongues)
        rows.append([title, *(f"{scored.mean('iou'):.4f}" for scored in sets), poor])
    return table(["", *SETS, "under IoU 0.9"], rows)


def verdicts_table(model, data):
    """For each threshold of the classifier, the model's own first."""
    rows = []
    for threshold in (None, *OTHER_THRESHOLDS):
        segmenter = Segmenter(model, 1, min_probability=threshold)
        tongues = [p for name in SETS for p in evaluate_set(segmenter, data, name).photos]
        groups = [tongues, *(evaluate_set(segmenter, data, name).photos for name in VERDICT_SETS)]
        signs = [result.found for result in segmenter.segment_many(data / "signs/test/images")]
        found = [[photo.found for photo in group] for group in groups]
        cells = (f"{sum(some)} of {len(some)}" for some in (found[0], signs, *found[1:]))
        rows.append([segmenter.model.spec.min_probability, *cells])
    return table(["`min_probability`", "the three sets", "signs", *VERDICT_SETS], rows)


def robustness_table(varied):
    rows = []
    for title, (ious, _) in varied.items():
        losses = varied[AS_TAKEN][0] - ious
        (ends,) = intervals(losses[:, None], range(len(losses)))
        lost = "" if title == AS_TAKEN else f"{losses.mean():.4f} ({interval('iou', ends)})"
        rows.append([title, f"{ious.mean():.4f}", lost, (ious < 0.9).sum(), (ious < 0.5).sum()])
    return table(["", "mean IoU", "lost", "under IoU 0.9", "under 0.5"], rows)


def caught(ious, confidences):
    """How many of the worst masks are among the least confident, and how many those worst are."""
    worst = np.argsort(ious)[: round(WORST * len(ious))]
    reviewed = np.argsort(confidences)[: round(REVIEWED * len(ious))]
    return np.isin(worst, reviewed).sum(), len(worst)


def review_table(varied):
    rows = []
    pooled = np.hstack(list(varied.values()))
    for title, scores in {AS_TAKEN: varied[AS_TAKEN], "in every condition": pooled}.items():
        masks = scores[:, scores[0] > 0]  # a miss has no mask to review
        rows.append([title, masks.shape[1], "{} of {}".format(*caught(*masks))])
    return table(["", "masks", f"worst {WORST:.0%} among the least confident {REVIEWED:.0%}"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    segmenter, data = Segmenter(arguments.model, 1), arguments.data

    print(scores_table([evaluate_set(segmenter, data, name) for name in SETS]))
    varied = varied_scores(segmenter, *held_back(data))
    print(robustness_table(varied), review_table(varied), sep="\n")
    print(modes_table(arguments.model, data), verdicts_table(arguments.model, data), sep="\n")


if __name__ == "__main__":
    main()
