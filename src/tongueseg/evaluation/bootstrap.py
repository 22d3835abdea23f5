"""Intervals for means over photos."""

from collections.abc import Sequence

import numpy as np

RESAMPLES = 2000


def intervals(rows: Sequence[Sequence[float]], groups: Sequence[str]) -> list[list[float] | None]:
    """Each column's 95% percentile interval. A group's rows are drawn together, as they are alike.

    None if there is only one group.
    """
    values = np.array(rows, np.float64)
    names, places = np.unique(groups, return_inverse=True)
    if len(names) < 2:
        return [None] * values.shape[1]
    sums, counts = np.zeros((len(names), values.shape[1])), np.bincount(places)
    np.add.at(sums, places, values)
    rng, means = np.random.default_rng(0), []
    for _ in range(RESAMPLES):
        drawn = np.bincount(rng.integers(len(names), size=len(names)), minlength=len(names))
        means.append(drawn @ sums / (drawn @ counts))
    return list(np.percentile(means, [2.5, 97.5], axis=0).T.tolist())
