"""Harder versions of labelled photos. Each maps (pixels, mask) to the same."""

import cv2
import numpy as np

from tongueseg.geometry import box_around, frame_of

MOUTH = (0.5, 0.62)  # in the aligned faces
SELFIE_SIDE = 1280


def turned(pixels, mask):
    return np.rot90(pixels), np.rot90(mask)


def on_face(pixels, mask, face, share=0.1):
    """The tongue and a little around it over a face's mouth, `share` of the frame's width."""
    selfie = cv2.resize(face, (SELFIE_SIDE, SELFIE_SIDE), interpolation=cv2.INTER_CUBIC)
    tongue = box_around(mask)
    window = tongue.grown(0.25, frame_of(mask))
    scale = share * SELFIE_SIDE / tongue.width
    size = round(window.width * scale), round(window.height * scale)
    patch = cv2.resize(pixels[window.slices], size, interpolation=cv2.INTER_AREA)
    inside = cv2.resize(mask[window.slices].astype(np.float32), size, interpolation=cv2.INTER_AREA)
    alpha = np.maximum(np.minimum(2 * cv2.GaussianBlur(inside, (0, 0), 8), 1), inside)

    x = round(MOUTH[0] * SELFIE_SIDE - size[0] / 2)
    y = min(round(MOUTH[1] * SELFIE_SIDE - size[1] / 4), SELFIE_SIDE - size[1])
    place = np.s_[y : y + size[1], x : x + size[0]]
    selfie[place] = cv2.blendLinear(patch, selfie[place], alpha, 1 - alpha)
    truth = np.zeros(selfie.shape[:2], bool)
    truth[place] = inside > 0.5
    return selfie, truth
