"""Coating and body, told apart by how red they are. No labelled data has checked this split."""

import cv2
import numpy as np

from tongueseg.geometry import Mask
from tongueseg.measurement.colour import Colours

SMOOTHING = 1.5  # pixels of the view
BODY_PERCENTILE = 90
COATED = 0.65  # of the body's redness
MIN_GAP = 0.06  # in redness: about 4 of a* at middle lightness


def coating_in(lab: Colours, mask: Mask, usable: Mask) -> Mask:
    """Where the tongue is clearly less red than its reddest tenth; nowhere, if it is even."""
    # Over lightness, so that a shadow is not taken for coating.
    redness = lab[..., 1] / (lab[..., 0] + 16)
    weights = usable.astype(np.float32)
    # The edge and the highlights take the redness of the usable pixels around them.
    near, far = (
        [cv2.GaussianBlur(part, (0, 0), sigma) for part in (redness * weights, weights)]
        for sigma in (SMOOTHING, 3 * SMOOTHING)
    )
    usual = float(redness[usable].mean())
    even = (near[0] + 1e-2 * far[0] + 1e-6 * usual) / (near[1] + 1e-2 * far[1] + 1e-6)
    body = np.percentile(even[usable], BODY_PERCENTILE)
    coating: Mask = mask & (even < min(COATED * body, body - MIN_GAP))
    return coating
