"""Timing that is fair on a machine whose speed drifts."""

import time
from statistics import median


def interleaved_medians(calls, rounds, burst=3):
    """Median milliseconds of each call. They take turns, each turn after one call to warm up."""
    times = {name: [] for name in calls}
    for _ in range(rounds):
        for name, call in calls.items():
            time.sleep(0.05)  # until the previous runtime's threads stop spinning
            call()
            for _ in range(burst):
                start = time.perf_counter()
                call()
                times[name].append(time.perf_counter() - start)
    return {name: 1000 * median(values) for name, values in times.items()}
