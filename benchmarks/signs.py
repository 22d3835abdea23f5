"""The tables of docs/signs.md: python -m benchmarks.signs DATA [--split validation]"""

import argparse
import csv
import warnings
from pathlib import Path

import numpy as np

from benchmarks.tables import table
from benchmarks.variations import CONDITIONS, resized, tilted, turned
from tongueseg import measure, segment
from tongueseg._utils.parallel import in_order
from tongueseg.io.photo import open_photo
from tongueseg.measurement.grades import SIGNS

WILD_LABELS = Path(__file__).with_name("wild-labels.csv")  # model-labelled, by eye
VALIDATION_SHARE = 0.12  # as in recipes/signs.toml
CHANGES = {
    "mirrored": lambda pixels, mask: (pixels[:, ::-1], mask[:, ::-1]),
    "turned by 90°": turned,
    "tilted by 30°": tilted,
    "halved in size": lambda pixels, mask: resized(pixels, mask, 0.5),
    "warm cast": CONDITIONS["warm cast"],
    "cool cast": CONDITIONS["cool cast"],
}
# The figure, the label's column, and the labels that are to score high and low.
GRADED = [
    *((f"{s}_score", s, ("light", "severe"), ("none",)) for s in SIGNS),
    *((f"{s}_score", s, ("severe",), ("light",)) for s in SIGNS),
    ("coating_share", "coating", ("greasy_thick",), ("non_greasy",)),
    ("coating_b", "coating_colour", ("yellow",), ("white",)),
    ("coating_b", "coating_colour", ("light_yellow",), ("white",)),
    ("body_L", "body_colour", ("light",), ("dark",)),
    ("body_L", "body_colour", ("regular",), ("dark",)),
]
WILD = [
    ("cracks_score", "cracks", ("yes",), ("no",)),
    ("coating_share", "coating", ("thick",), ("bare",)),
]


def auc(high, low):
    """How often a photo of the first kind scores above one of the second; a tie counts half."""
    return (np.sign(high[:, None] - low).mean() + 1) / 2


def with_interval(statistic, *groups, digits=3):
    rng = np.random.default_rng(0)
    drawn = [statistic(*(rng.choice(group, len(group)) for group in groups)) for _ in range(2000)]
    low, high = np.percentile(drawn, [2.5, 97.5])
    return f"{statistic(*groups):.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def figures_of(photo):
    return measure(result) if (result := segment(photo)) else {}


def separation(labels, figures, comparisons):
    """People's labels are taken where people gave any of that value."""

    def values(figure, column, wanted):
        chosen = [pair for pair in zip(labels, figures, strict=True) if pair[0][column] in wanted]
        by_people = [pair for pair in chosen if pair[0].get(f"{column}_by") == "people"]
        found = [own.get(figure) for _, own in by_people or chosen]
        known = np.array([value for value in found if value is not None])
        source = "people" if by_people else "model"
        return known, f"{', '.join(wanted)} ({len(known)} of {len(found)}; {source})"

    for figure, column, *sides in comparisons:
        (high, first), (low, second) = (values(figure, column, side) for side in sides)
        yield [f"`{figure}`", first, second, with_interval(auc, high, low)]


def stability(paths, figures):
    """Of the grades that are given both times. The whole search runs again."""

    def changed(path):
        pixels = open_photo(path).pixels
        unused = np.zeros(pixels.shape[:2], bool)
        return [figures_of(change(pixels, unused)[0]) for change in CHANGES.values()]

    others = zip(*(row for _, row in in_order(changed, paths)), strict=True)
    for title, after in zip(CHANGES, others, strict=True):
        pairs = [pair for pair in zip(figures, after, strict=True) if pair[0].get("cracks")]
        graded = [(a, b) for a, b in pairs if b.get("cracks")]
        same = (100.0 * np.array([a[sign] == b[sign] for a, b in graded]) for sign in SIGNS)
        shares = (with_interval(np.mean, values, digits=1) for values in same)
        yield [title, f"{len(graded)} of {len(pairs)}", *shares]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["test", "validation"], default="test")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # of the colours that are tinted on purpose
    is_test, header = arguments.split == "test", ["", "high", "low", "AUC"]
    folder = arguments.data / "signs" / ("test" if is_test else "train")
    labels = rows_of(folder / "grades.csv")
    if not is_test:
        from tongueseg.training.splitting import rank_of

        labels = [row for row in labels if rank_of(row["file"]) < VALIDATION_SHARE]
    paths = [folder / "images" / row["file"] for row in labels]
    figures = [own for _, own in in_order(figures_of, paths)]
    print(table(header, separation(labels, figures, GRADED)))

    wild = [row for row in rows_of(WILD_LABELS) if row["use"] == ("report" if is_test else "tune")]
    in_wild = [
        f for _, f in in_order(figures_of, (arguments.data / "wild" / r["file"] for r in wild))
    ]
    print(table(header, separation(wild, in_wild, WILD)))
    bare = [
        f.get("coating_share") for r, f in zip(wild, in_wild, strict=True) if r["coating"] == "bare"
    ]
    shares = np.array([share for share in bare if share is not None])
    print(
        f"Of {len(wild)} photos. A bare tongue's median share: {with_interval(np.median, shares)}\n"
    )
    print(table(["", "still graded", *(f"same {s}, %" for s in SIGNS)], stability(paths, figures)))


if __name__ == "__main__":
    main()
