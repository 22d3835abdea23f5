"""Where the tooth marks are: dents in the edge, where the network sees marks. An estimate."""

import cv2
import numpy as np

from tongueseg.geometry import Points, evenly_spaced, frame_of, outer_contours
from tongueseg.measurement.outline import smoothed
from tongueseg.measurement.signs_model import Reading

POINTS = 240
SPACING = 6  # points on each side: a tooth is about a twentieth of the outline wide
INSET = 0.93  # of the distance from the centre: a mark's shading lies just inside the edge
ROOT = 0.25  # of the length: the teeth leave no mark there
MIN_LIKELIHOOD = 0.3  # of the map's highest
MIN_DEPTH, EVIDENT_DEPTH = 0.3, 1.6  # pixels of the crop: with the map's support, and without

COLUMNS = {"tooth_mark_count": "estimate: how many marks there are on the edge"}


def find_tooth_marks(reading: Reading) -> Points:
    """(N, 2): places on the edge, in the reading's crop. There is none if the grade is "none"."""
    if round(reading.scores[1]) == 0 or not reading.mask.any():
        return np.zeros((0, 2))
    edge = smoothed(evenly_spaced(outer_contours(reading.mask)[0][:, 0], POINTS), 1)
    centre, size = edge.mean(axis=0), frame_of(reading.mask).size
    x, y = np.rint(centre + (edge - centre) * INSET).astype(int).clip(0, size[0] - 1).T
    likelihood = cv2.resize(reading.maps[1], size)[y, x]
    shade = cv2.blur(reading.crop[..., 1], (5, 5))[y, x]
    # A mark is a dent, or darker than the edge beside it, or both.
    profiles = np.column_stack([np.hypot(*(edge - centre).T), shade / 5])
    depth = (smoothed(profiles, SPACING / 1.5) - smoothed(profiles, 1)).sum(axis=1)
    around = np.max([np.roll(depth, shift) for shift in range(-SPACING, SPACING + 1)], axis=0)
    likely = likelihood > MIN_LIKELIHOOD * likelihood.max()
    is_deep = depth > np.where(likely, MIN_DEPTH, EVIDENT_DEPTH)
    return np.asarray(edge[is_deep & (depth == around) & (y > ROOT * size[1])])
