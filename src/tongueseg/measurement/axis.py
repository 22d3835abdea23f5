"""Which way the tongue points: degrees clockwise from upright, where upright is tip down.

Each direction is scored by the outline's shape and by what lies around it: the mouth's shadow,
teeth and lips are at the root. The weights were fitted on upright photos, by `recipes/fit_axis.py`.
That is exact, but sees little of the face, so the pose network decides between its peaks.
"""

import json
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from tongueseg.geometry import Pixels, Points
from tongueseg.measurement.colour import to_lab, to_linear
from tongueseg.measurement.outline import Tongue
from tongueseg.measurement.view import View

WEIGHTS = Path(__file__).parents[1] / "weights" / "axis.json"
DIRECTIONS = 120
HARMONICS = np.arange(1, 5)
RINGS = (1.03, 1.08, 1.15, 1.25, 1.36)  # of the distance from the centre to the outline
# Scores are logs of odds.
CLEAR = 2.5  # directions that differ by less say nothing
LEAD = 0.7  # over the next likely direction: enough to override "upright"
LONG = 1.1  # a ratio of length to width past which an oval has an axis of its own
FACE_WEIGHT = 1.5
AGREEMENT, MIN_SUPPORT = 40, 0.5  # the face's probability within so many degrees of a found axis

COLUMNS = {
    "angle": "degrees by which the tongue is turned clockwise from upright, tip down",
    "angle_source": "found; given; or assumed, as the likely direction nearest to upright",
}


def evidence(tongue: Tongue, view: View) -> Points:
    """(DIRECTIONS, cues): how much each cue speaks for each direction."""
    angles = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
    x, y = (tongue.outline - tongue.centre).T
    radii = np.interp(angles, np.arctan2(-x, y), np.hypot(x, y), period=2 * np.pi)
    shape = np.log(radii + 1)
    spokes = radii[:, None] * np.column_stack([-np.sin(angles), np.cos(angles)])
    places = view.placed(tongue.centre + np.array(RINGS)[:, None, None] * spokes)
    blurred = cv2.blur(view.pixels, (3, 3))
    around = cv2.remap(
        blurred, places.astype(np.float32), None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )
    profiles = np.vstack([8 * shape, *_scene(around)])
    waves = np.fft.rfft(profiles)[:, HARMONICS] * 2 / DIRECTIONS
    waves[1:] /= 3 * np.sqrt(np.mean(np.abs(waves[1:]) ** 2) + 0.01)  # a faint scene counts too
    turned = waves.ravel() * np.exp(1j * np.outer(angles, np.tile(HARMONICS, len(profiles))))
    # A tongue is symmetric about its axis: there, its outline's waves have no sine part.
    lopsided = np.sqrt((turned.imag[:, : len(HARMONICS)] ** 2).sum(axis=1) + 0.01)
    return np.column_stack([turned.real, lopsided])


def _scene(rings: Pixels) -> list[Points]:
    """Colour and contrast round the tongue, in rows of about equal spread."""
    lightness, red, yellow = to_lab(to_linear(rings)).transpose(2, 0, 1)
    level = lightness + 16  # dividing by it undoes a change of exposure
    light, red, yellow = 3 * np.log(level), 6 * red / level, 6 * yellow / level
    outwards = [2 * np.abs(np.diff(channel, axis=0)) for channel in (light, red)]
    sideways = 3 * np.abs(np.roll(light, 1, axis=1) - np.roll(light, -1, axis=1)).mean(axis=0)
    return [light, red, yellow, *outwards, light.min(axis=0), light.max(axis=0), sideways]


def find_axis(tongue: Tongue, view: View, by_face: Points) -> tuple[float, bool]:
    """The angle, and whether it stood out. If not, it is the likely one nearest to upright.

    `by_face` has the pose network's probabilities of evenly spaced directions.
    """
    cues = evidence(tongue, view)
    scores = cues @ _weights()
    # Many tongues are wider than long. So the long axis is taken only where nothing tells a root
    # from a tip, as in a plain oval.
    ends_differ = np.abs(scores - np.roll(scores, DIRECTIONS // 2)).max()
    lengthwise = cues[:, 1] / 4  # the log of length over width, along each direction
    longness = max(lengthwise.max() - np.log(LONG), 0) * np.exp(-((ends_differ / CLEAR) ** 2))
    scores += 200 * longness * lengthwise
    if np.ptp(scores) < CLEAR:
        return 0.0, False
    degrees, coarse = (np.arange(n) * 360 / n for n in (DIRECTIONS, len(by_face)))
    support = (np.abs((degrees[:, None] - coarse + 180) % 360 - 180) <= AGREEMENT) @ by_face
    combined = scores + FACE_WEIGHT * np.log(support + 0.01)
    before, after = np.roll(scores, 1), np.roll(scores, -1)
    peaks = np.flatnonzero(scores >= np.maximum(before, after))
    peaks = peaks[combined[peaks] > combined[peaks].max() - LEAD]
    peak = peaks[np.minimum(peaks, DIRECTIONS - peaks).argmin()]
    if support[peak] < MIN_SUPPORT and support.max() > 1 - MIN_SUPPORT / 5:  # the face says no
        return float(np.angle(by_face @ np.exp(1j * np.radians(coarse)), deg=True)), False
    bend = before[peak] - 2 * scores[peak] + after[peak]
    between = (before[peak] - after[peak]) / (2 * bend) if bend else 0
    is_clear = len(peaks) == 1 and support[peak] >= MIN_SUPPORT
    return float((peak + between) * 360 / DIRECTIONS + 180) % 360 - 180, bool(is_clear)


@cache
def _weights() -> Points:
    return np.array(json.loads(WEIGHTS.read_bytes()))
