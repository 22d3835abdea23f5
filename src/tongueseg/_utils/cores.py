"""How many processor cores this process may really use."""

import math
import os
from contextlib import suppress
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")
QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))  # v2, v1
MAX_DEFAULT_WORKERS = 8  # each holds a decoded photo


def usable_cores(cgroup: Path = CGROUP) -> int:
    """Libraries count the host's cores, and a container with a quota then throttles them."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    for names in QUOTA_FILES:
        with suppress(OSError, ValueError):  # no such file, or "max"
            quota, period = map(int, " ".join((cgroup / n).read_text() for n in names).split())
            if quota > 0:
                cores = min(cores, math.ceil(quota / period))
    return cores


def default_workers() -> int:
    """How many photos to work on at a time."""
    return min(usable_cores(), MAX_DEFAULT_WORKERS)
