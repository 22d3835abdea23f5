"""Timing that is fair on a machine whose speed drifts."""

import os
import subprocess
import sys
import time
from statistics import median

# Started by a small process, since Linux counts a parent's peak memory as its child's too.
WATCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
sys.exit(os.waitstatus_to_exitcode(status))
"""
COMMAND = [sys.executable, "-c", "from tongueseg.cli import main; main()"]


def interleaved_medians(calls, rounds, burst=3, warm_up=True, pause=0.05):
    """Median milliseconds of each call. They take turns, each turn after one call to warm up."""
    times = {name: [] for name in calls}
    for _ in range(rounds):
        for name, call in calls.items():
            time.sleep(pause)  # until the previous runtime's threads stop spinning
            if warm_up:
                call()
            for _ in range(burst):
                start = time.perf_counter()
                call()
                times[name].append(time.perf_counter() - start)
    return {name: 1000 * median(values) for name, values in times.items()}


def process_cost(*arguments):
    """A whole process's seconds, and its peak megabytes."""
    watched = [sys.executable, "-c", WATCHER, *map(os.fspath, arguments)]
    return tuple(map(float, subprocess.check_output(watched, stderr=subprocess.PIPE).split()))
