"""The tables of docs/measuring.md: python -m benchmarks.measurements DATA [--split train]"""

import argparse
import warnings
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from benchmarks.accuracy import SETS
from benchmarks.tables import table
from benchmarks.variations import DEGRADATIONS, EQUIVALENTS
from tongueseg import measure, segment
from tongueseg.datasets.dataset import find_samples
from tongueseg.measurement.quality import FLAGS
from tongueseg.measurement.zones import ZONES

RATIOS = ("length_to_width", "roundness", "convexity", "symmetry")
HEADER = ["ΔE", "ΔE, worst zone", "area, %", "shape ratios, worst, %", "coating share, points"]
HEADER += ["texture contrast, %"]


def gaps(a, b, area_factor=1, sides=None):
    """How far two sets of figures lie apart, as in `HEADER`."""

    def delta_e(part):
        other = (sides or {}).get(part, part)
        return np.linalg.norm([a[f"{part}_{axis}"] - b[f"{other}_{axis}"] for axis in "Lab"])

    def percent(name, factor=1):
        return 100 * abs(b[name] / (factor * a[name]) - 1)

    return [
        delta_e("tongue"),
        max(map(delta_e, ZONES)),
        percent("area_px", area_factor),
        max(map(percent, RATIOS)),
        100 * abs(a["coating_share"] - b["coating_share"]),
        percent("texture_contrast"),
    ]


def gaps_if(title, pixels, mask, figures):
    changed, changed_mask = EQUIVALENTS[title](pixels, mask)
    sides = {"left": "right", "right": "left"} if title == "mirrored" else None
    return gaps(figures, measure(changed, changed_mask), 4 if "doubled" in title else 1, sides)


def spread(title, rows):
    ends = np.percentile(rows, [50, 95], axis=0).T
    return [title, *(f"{median:.2f} ({high:.2f})" for median, high in ends)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    warnings.simplefilter("ignore")  # of the colours that are degraded on purpose
    ours, changed, flagged, caught, angles = (defaultdict(list) for _ in range(5))
    for name in SETS:
        samples = find_samples(arguments.data / name / arguments.split)
        for sample in samples[:: max(len(samples) // 60, 1)]:
            pixels, mask = sample.read()
            figures, found = measure(pixels, mask), measure(pixels, segment(pixels))
            ours[name].append(gaps(figures, found))
            flagged[name].append([found[flag] for flag in (*FLAGS, "retake")])
            angles[name].append(abs(found["angle"]) <= 30)
            for title in EQUIVALENTS:
                changed[title].append(gaps_if(title, pixels, mask, figures))
            for flag, degrade in DEGRADATIONS.items():
                caught[flag].append(measure(*degrade(pixels, mask))[flag])
    print(table(["", *HEADER], [spread(*row) for row in ours.items()]))
    print(table(["", *HEADER], [spread(*row) for row in changed.items()]))
    rows = [[f"{n}, {len(r)} photos", *np.sum(r, axis=0)] for n, r in flagged.items()]
    rows.append(
        [
            "degraded copies caught",
            *(f"{np.mean(caught[f]):.0%}" if f in caught else "" for f in FLAGS),
            "",
        ]
    )
    header, *lines = zip(["", *FLAGS, "any"], *rows, strict=True)
    print(table(header, lines))
    upright = np.concatenate(list(angles.values()))
    print(f"Axis within 30° of upright: {upright.sum()} of {len(upright)}")
    print("Same zones upside down:", sum(row[1] <= 1 for row in changed["upside down"]))


if __name__ == "__main__":
    main()
