"""The tracker's rate on 1080p frames, and its steadiness, against `segment` on each frame."""

from functools import partial

import numpy as np

from benchmarks.scenes import jitter, noisy
from benchmarks.tables import table
from benchmarks.timing import interleaved_medians
from tongueseg import Tracker, segment

FRAMES = 40


def centre(mask):
    return np.nonzero(mask)[1].mean()


def masks_of(find, frames):
    return [find(frame).mask for frame in frames]


def _consume(find, frames):
    for frame in frames:
        assert find(frame).mask.size


def run(photos, scratch):
    wide = np.pad(np.asarray(photos[0].resize((1440, 1080))), [(0, 0), (240, 240), (0, 0)], "edge")
    swaying = [np.roll(wide, round(60 * np.sin(n / FRAMES * 2 * np.pi)), 1) for n in range(FRAMES)]
    ways = {"`segment` on each frame": lambda: segment, "`Tracker`": lambda: Tracker().track}
    calls = {name: partial(_consume, way(), swaying) for name, way in ways.items()}
    ms, jitters, lags = interleaved_medians(calls, rounds=3, burst=1), [], []
    for photo in photos[:6]:
        still = list(noisy(np.asarray(photo), FRAMES))
        moving = [np.roll(frame, 2 * number - FRAMES, 1) for number, frame in enumerate(still)]
        masks = [[masks_of(way(), film) for film in (still, moving)] for way in ways.values()]
        jitters.append([jitter(on_still[10:]) for on_still, _ in masks])
        lags.append(
            np.mean([centre(a) - centre(b) for a, b in zip(masks[0][1], masks[1][1], strict=True)])
        )
    figures = zip(ms.values(), np.mean(jitters, axis=0), (0, np.mean(lags)), strict=True)
    rows = [
        [name, f"{1000 * FRAMES / time:.0f}", f"{changed:.0f}", f"{lag:.2f}"]
        for name, (time, changed, lag) in zip(ways, figures, strict=True)
    ]
    yield table(["", "1080p frames a second", "pixels changing a frame", "lag, pixels"], rows)
