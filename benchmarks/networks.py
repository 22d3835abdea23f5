"""From an array to a full-size mask, against other networks alone."""

from itertools import cycle

import numpy as np
from matplotlib.figure import Figure

from benchmarks import peers
from benchmarks.tables import table
from benchmarks.timing import interleaved_medians
from tongueseg import Segmenter

OURS = "tongueseg, everything included"
ACCURATE = "tongueseg with --accurate"
BATCH = 10  # photos in one timed call: some take more looks than others


def run(photos, scratch):
    arrays = cycle([np.asarray(photo.resize((768, 576))) for photo in photos])
    files, times = peers.exported(scratch), {}
    for threads in (1, 2):
        segmenter = Segmenter(threads=threads)
        calls = {OURS: lambda s=segmenter: [s.segment(next(arrays)).mask for _ in range(BATCH)]}
        accurate = Segmenter(threads=threads, accurate=True)
        calls[ACCURATE] = lambda s=accurate: s.segment(next(arrays)).mask
        calls |= {name: peers.on_onnx_runtime(*file, threads) for name, file in files.items()}
        calls["bghnet at 512, in PyTorch"] = peers.bghnet_in_pytorch(threads)
        times[threads] = interleaved_medians(calls, rounds=4, burst=2)
        times[threads][OURS] /= BATCH
    plot(times[2], scratch / "speed.svg")
    rows = [
        [
            name,
            *(
                c
                for ms in times.values()
                for c in (f"{ms[name]:.1f}", f"{ms[name] / ms[OURS]:.1f}")
            ),
        ]
        for name in sorted(times[2], key=times[2].get)
    ]
    yield table(["", "ms, 1 thread", "times ours", "ms, 2 threads", "times ours"], rows)


def plot(times, path):
    names = sorted(times, key=times.get, reverse=True)
    figure = Figure(figsize=(7, 2.8), layout="constrained")
    axes = figure.subplots()
    colours = ["#0a8f6a" if name in (OURS, ACCURATE) else "#9aa9a4" for name in names]
    bars = axes.barh(names, [times[name] for name in names], color=colours)
    axes.bar_label(bars, fmt="%.1f", padding=3)
    axes.set(xlabel="milliseconds a photo, on two threads")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})
