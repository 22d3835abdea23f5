"""How the tongue lies in the face around it, by a small network that `recipes/pose.py` trains."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
import onnxruntime

from tongueseg.geometry import Box, Points, Rgb
from tongueseg.inference.model_spec import INPUT_NAME
from tongueseg.inference.regions import sigmoid
from tongueseg.inference.runtime import PROVIDERS, WEIGHTS, open_session
from tongueseg.io.photo import Photo
from tongueseg.measurement.outline import Tongue

SHIPPED_POSE = WEIGHTS / "pose.onnx"
SIZE, DIRECTIONS = 96, 24
REACH = 1.4  # from the tongue's centre to the crop's edges, in the tongue's size
POSE_WEIGHT, SYMMETRY_WEIGHT, USUAL_SYMMETRY = 0.2, 18, 0.92
BEYOND_FRAME = (124, 116, 104)


class Pose(NamedTuple):
    """Probabilities, from 0 to 1."""

    directions: Points  # (DIRECTIONS,): of each direction of the tip, clockwise from straight down
    inside_mouth: float
    side_view: float


def pose_of(photo: Photo, tongue: Tongue) -> Pose:
    """From a crop that takes in the lips, the chin and often the nose."""
    reach = REACH * tongue.size
    square = Box(*np.rint([*tongue.centre - reach, *tongue.centre + reach]).astype(int).tolist())
    directions, faults = _session().run(None, {INPUT_NAME: _crop(photo, square)[None]})
    odds = np.exp(directions[0] - directions.max())
    return Pose(odds / odds.sum(), *sigmoid(faults[0]).tolist())


def side_view_score(pose: Pose, symmetry: float) -> float:
    """0 to 1. The network learnt from synthetic side views, so a lopsided outline counts too."""
    odds = (pose.side_view + 1e-6) / (1 - pose.side_view + 1e-6)
    logit = POSE_WEIGHT * np.log(odds) + SYMMETRY_WEIGHT * (USUAL_SYMMETRY - symmetry)
    return float(sigmoid(np.array(logit)))


def _crop(photo: Photo, square: Box) -> Rgb:
    window, scale = square.clipped(photo.frame), SIZE / square.width
    place = window.moved(-square.x0, -square.y0).scaled(scale, scale).clipped(Box(0, 0, SIZE, SIZE))
    pixels, _ = photo.view(window, place.size)
    borders = place.y0, SIZE - place.y1, place.x0, SIZE - place.x1
    return cv2.copyMakeBorder(pixels, *borders, cv2.BORDER_CONSTANT, value=BEYOND_FRAME)


@cache
def _session() -> onnxruntime.InferenceSession:
    return open_session(SHIPPED_POSE, 1, PROVIDERS["cpu"])
