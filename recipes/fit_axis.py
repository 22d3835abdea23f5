"""Fits the weights that tell which way a tongue points: python -m recipes.fit_axis DATA

The training photos are taken to be upright, to within a few degrees.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from tongueseg.datasets.dataset import find_samples
from tongueseg.io.photo import Photo
from tongueseg.measurement import axis
from tongueseg.measurement.outline import tongue_in
from tongueseg.measurement.view import view_of

SETS = ("biohit", "closeup", "tonguexpert", "chinrest", "wild")
PER_SET = 400
TILT = 3  # degrees: how far from upright the photos are, as a deviation
PENALTY = 1e-3


def cues_of(sample, alone):
    """With `alone`, as a cut-out: then the outline's shape must tell by itself."""
    pixels, mask = sample.read()
    tongue = tongue_in(mask)
    return axis.evidence(tongue, view_of(Photo(pixels * (not alone)), tongue))


def fit(cues):
    degrees = np.fft.fftfreq(axis.DIRECTIONS) * 360
    wanted = np.exp(log_softmax(-0.5 * (degrees / TILT) ** 2))

    def cost(weights):
        logs = log_softmax(cues @ weights, axis=1)
        slope = np.einsum("pd,pdc->c", np.exp(logs) - wanted, cues) / len(cues)
        return PENALTY * weights @ weights - (logs @ wanted).mean(), slope + 2 * PENALTY * weights

    return minimize(cost, np.zeros(cues.shape[2]), jac=True, method="L-BFGS-B").x


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, cues = parser.parse_args().data, []
    for name in SETS:
        samples = find_samples(data / name / "train")
        spread = samples[:: max(len(samples) // PER_SET, 1)][:PER_SET]
        cues += [cues_of(sample, number % 10 == 0) for number, sample in enumerate(spread)]
    cues = np.array(cues)
    weights = fit(cues)
    axis.WEIGHTS.write_text(json.dumps(weights.round(3).tolist()) + "\n")
    best = np.fft.fftfreq(axis.DIRECTIONS)[(cues @ weights).argmax(axis=1)] * 360
    print(f"Within 20° of upright: {(abs(best) <= 20).sum()} of {len(best)} training photos")


if __name__ == "__main__":
    main()
