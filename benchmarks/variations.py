"""Harder versions of labelled photos. Each maps (pixels, mask) to the same."""

from io import BytesIO

import cv2
import numpy as np
from PIL import Image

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


def tilted(pixels, mask, degrees=30):
    """On a larger canvas, whose corners repeat the photo's edge."""
    side = max(mask.shape) * 4 // 3
    matrix = cv2.getRotationMatrix2D(np.divide(frame_of(mask).size, 2), degrees, 1)
    matrix[:, 2] += (side - np.array(frame_of(mask).size)) / 2
    options = {"flags": cv2.INTER_CUBIC, "borderMode": cv2.BORDER_REPLICATE}
    soft = cv2.warpAffine(mask * np.uint8(255), matrix, (side, side))
    return cv2.warpAffine(pixels, matrix, (side, side), **options), soft > 127


def resized(pixels, mask, factor):
    how = cv2.INTER_CUBIC if factor > 1 else cv2.INTER_AREA
    photo, soft = (
        cv2.resize(part, None, fx=factor, fy=factor, interpolation=how)
        for part in (pixels, mask * np.uint8(255))
    )
    return photo, soft > 127


def _size(mask):
    return np.count_nonzero(mask) ** 0.5


def _exposed(pixels, stops):
    return cv2.convertScaleAbs(pixels, alpha=2 ** (stops / 2.2))


def _dim(pixels, mask):
    """Three stops down, with the noise that comes with it."""
    noise = 2 * np.random.default_rng(0).standard_normal(pixels.shape, np.float32)
    return cv2.add(_exposed(pixels, -3), noise, dtype=cv2.CV_8U), mask


def _cast(*gains):
    return lambda pixels, mask: (cv2.multiply(pixels, (*gains, 0)), mask)


def _compressed(pixels, mask):
    Image.fromarray(pixels).save(jpeg := BytesIO(), "JPEG", quality=30)
    return np.asarray(Image.open(jpeg)), mask


def _darker_skin(pixels, mask):
    """Chosen by its yellowish hue, since darkening all but the tongue would draw its outline."""
    red, green, blue = cv2.split(np.float32(cv2.GaussianBlur(pixels, (0, 0), _size(mask) / 100)))
    near = cv2.GaussianBlur(np.float32(mask), (0, 0), _size(mask) / 40)
    skin = np.clip(8 * (green - blue) / (red + 10) + 0.3, 0, 1) * np.clip(1 - 2 * near, 0, 1)
    return cv2.blendLinear(cv2.multiply(pixels, (0.5, 0.45, 0.42, 0)), pixels, skin, 1 - skin), mask


def _glaring(pixels, mask):
    """White patches over a tenth of the tongue."""
    noise = cv2.resize(np.random.default_rng(0).random((40, 40)), frame_of(mask).size)
    return np.where((mask & (noise > np.percentile(noise[mask], 90)))[..., None], 255, pixels), mask


def _cut_off(pixels, mask):
    box = box_around(mask)
    return tuple(part[: box.y1 - box.height // 6] for part in (pixels, mask))


EQUIVALENTS = {
    "turned by 90°": turned,
    "upside down": lambda pixels, mask: (pixels[::-1, ::-1], mask[::-1, ::-1]),
    "tilted by 30°": tilted,
    "mirrored": lambda pixels, mask: (pixels[:, ::-1], mask[:, ::-1]),
    "doubled in size": lambda pixels, mask: resized(pixels, mask, 2),
}
DEGRADATIONS = {
    "blurred": lambda pixels, mask: (cv2.GaussianBlur(pixels, (0, 0), _size(mask) / 80), mask),
    "underexposed": lambda pixels, mask: (_exposed(pixels, -3), mask),
    "overexposed": lambda pixels, mask: (_exposed(pixels, 2), mask),
    "glare": _glaring,
    "too_small": lambda pixels, mask: resized(pixels, mask, 70 / _size(mask)),
    "cut_off": _cut_off,
    "implausible_colour": lambda pixels, mask: (pixels[..., ::-1], mask),
    "colour_cast": _cast(1.2, 0.95, 0.55),
}
CONDITIONS = {
    "dim light": _dim,
    "warm cast": _cast(1.15, 1, 0.7),
    "cool cast": _cast(0.8, 1, 1.25),
    "blur": DEGRADATIONS["blurred"],
    "JPEG quality 30": _compressed,
    "darker skin": _darker_skin,
    "turned by 90°": turned,
    "upside down": EQUIVALENTS["upside down"],
    "a sixth cut off by the frame": _cut_off,
    "two stops too bright": DEGRADATIONS["overexposed"],
}
