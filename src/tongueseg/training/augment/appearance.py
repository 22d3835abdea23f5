"""Photometric augmentation: other lights, cameras, skins and coatings."""

import cv2
import numpy as np
from numpy.random import Generator

from tongueseg.geometry import Pixels, frame_of
from tongueseg.training.augment.framing import log_uniform

COATINGS = ((235, 230, 220), (205, 175, 80), (130, 95, 45), (35, 30, 28), (120, 115, 115))


def smooth_noise(rng: Generator, cells: int, like: Pixels) -> Pixels:
    """A float32 field of about 0 to 1 that varies `cells` times across the frame."""
    coarse = rng.random((cells, cells), np.float32)
    return cv2.resize(coarse, frame_of(like).size, interpolation=cv2.INTER_CUBIC)


def blend(base: Pixels, layer: Pixels, opacity: Pixels) -> Pixels:
    """`layer` over `base`, by an opacity (H, W) from 0 to 1."""
    opacity = np.clip(opacity, 0, 1).astype(np.float32)
    return cv2.blendLinear(layer, base, opacity, 1 - opacity)


def recolour(rng: Generator, pixels: Pixels, mask: Pixels) -> Pixels:
    """Change the skin's tone, saturation, white balance, exposure, contrast and shading."""
    if rng.random() < 0.15:
        darker = cv2.multiply(pixels, (*(rng.uniform(0.35, 0.8) * np.array([1, 0.95, 0.88])), 0))
        pixels = blend(darker, pixels, cv2.blur(mask, (9, 9)) / 160)
    saturation = 0.0 if rng.random() < 0.03 else log_uniform(rng, 0.6, 1.45)
    mixing = saturation * np.eye(3) + (1 - saturation) * np.array([[0.3, 0.59, 0.11]] * 3)
    if saturation:
        mixing = mixing * np.exp(rng.normal(0, 0.08, (3, 1))) + rng.normal(0, 0.02, (3, 3))
    pixels = cv2.transform(pixels, mixing * log_uniform(rng, 0.55, 1.35))
    curve = np.linspace(0, 1, 256) ** log_uniform(rng, 0.7, 1.4)
    curve = 0.45 + (curve - 0.45) * log_uniform(rng, 0.75, 1.25)
    pixels = cv2.LUT(pixels, np.clip(curve * 255, 0, 255).astype(np.uint8))
    if rng.random() < 0.3:
        shadow = (smooth_noise(rng, 3, pixels) - 0.5) * log_uniform(rng, 1, 10)
        pixels = blend(pixels, cv2.convertScaleAbs(pixels, alpha=rng.uniform(0.4, 0.8)), shadow)
    return pixels


def degrade(rng: Generator, pixels: Pixels) -> Pixels:
    """Blur, sensor noise or heavy JPEG compression."""
    kind = rng.random()
    if kind < 0.4:
        return cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.5, 2.2))
    if kind < 0.65:
        return _noisy(rng, pixels, 2, 12)
    return compressed(pixels, int(rng.integers(15, 70)))


def harshen(rng: Generator, pixels: Pixels, mask: Pixels) -> Pixels:
    """One condition well past the everyday ones of `recolour` and `degrade`."""
    size = frame_of(pixels).size
    match rng.integers(5):
        case 0:  # dim, and so noisy
            dimmed = _curved(pixels, log_uniform(rng, 0.2, 0.6), log_uniform(rng, 0.9, 1.5))
            return _noisy(rng, dimmed, 0, 4)
        case 1:  # coloured light
            gains = np.exp(rng.normal(0, 0.22, 3))
            return cv2.multiply(pixels, (*(gains / gains.mean()), 0))
        case 2:  # dark skin, beginning at a varying distance so that it does not trace the outline
            darker = _curved(pixels, rng.uniform(0.3, 0.75), log_uniform(rng, 1, 1.5))
            reach = int(log_uniform(rng, 3, 41)) | 1
            return blend(darker, pixels, cv2.blur(mask, (reach, reach)) / rng.uniform(60, 200))
        case 3:  # a shaken or unfocused camera
            length, width = rng.uniform(0.5, 1, 2) * log_uniform(rng, 2, 9)
            kernel, spread = np.zeros((11, 11), np.uint8), (length, width * rng.random())
            cv2.ellipse(kernel, ((5, 5), spread, rng.uniform(0, 180)), (1,), cv2.FILLED)
            return cv2.blur(cv2.filter2D(pixels, -1, kernel / kernel.sum()), (3, 3))
        case _:  # few pixels, compressed
            share = log_uniform(rng, 0.2, 0.7)
            small = cv2.resize(pixels, None, fx=share, fy=share, interpolation=cv2.INTER_AREA)
            return cv2.resize(compressed(small, int(rng.integers(25, 95))), size)


def overexpose(rng: Generator, pixels: Pixels) -> Pixels:
    """Brighter by 0.7 to 3 stops, and clipped."""
    return cv2.convertScaleAbs(pixels, alpha=2 ** (rng.uniform(0.7, 3) / 2.2))


def coarsen(rng: Generator, pixels: Pixels) -> Pixels:
    """As if it were a small part of a compressed photo, enlarged."""
    side = round(log_uniform(rng, 32, 96))
    small = cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(small, (0, 0), log_uniform(rng, 0.3, 1.2))
    return cv2.resize(compressed(small, int(rng.integers(40, 96))), frame_of(pixels).size)


def _noisy(rng: Generator, pixels: Pixels, least: float, most: float) -> Pixels:
    noise = rng.standard_normal(pixels.shape, np.float32) * rng.uniform(least, most)
    return cv2.add(pixels, noise, dtype=cv2.CV_8U)


def _curved(pixels: Pixels, gain: float, gamma: float) -> Pixels:
    return cv2.LUT(pixels, np.rint(255 * gain * np.linspace(0, 1, 256) ** gamma).astype(np.uint8))


def compressed(pixels: Pixels, quality: int) -> Pixels:
    """Saved as a JPEG, and read again."""
    _, jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))


def coat(
    rng: Generator, pixels: Pixels, mask: Pixels, fissured: float = 0.4, strength: float = 1
) -> Pixels:
    """Paint a patchy coating on the tongue and, with the probability `fissured`, fissures."""
    colour = np.array(COATINGS[rng.integers(len(COATINGS))]) * rng.uniform(0.7, 1.05)
    layer = cv2.add(cv2.convertScaleAbs(pixels, alpha=0.3), (*(colour * 0.7), 0))
    patches = (smooth_noise(rng, int(rng.integers(3, 9)), pixels) - 0.3) * log_uniform(rng, 1, 6)
    opacity = np.clip(patches, 0, 1) * (0.7 + 0.4 * smooth_noise(rng, 64, pixels))
    inside = np.clip(cv2.blur(mask, (25, 25)) / 127.5 - 1, 0, 1) * (mask > 127)
    pixels = blend(pixels, layer, opacity * inside * strength)
    if rng.random() < fissured:
        cracks = np.zeros_like(mask)
        for _ in range(rng.integers(1, 9)):
            start = rng.uniform(0.25, 0.75, 2) * len(mask)
            path = start + np.cumsum(rng.normal(rng.normal(0, 6, 2), 3, (8, 2)), axis=0)
            cv2.polylines(cracks, [path.astype(np.int32)], False, (255,), int(rng.integers(1, 5)))
        shade = cv2.multiply(pixels, (0.55, 0.3, 0.3, 0))
        pixels = blend(pixels, shade, cv2.blur(cracks, (3, 3)) / 255 * inside)
    return pixels


def blank(rng: Generator, size: int) -> Pixels:
    """A plain or cloudy frame, often flesh-coloured, like a finger over the lens."""
    colour = rng.normal((200, 120, 120), 30) if rng.random() < 0.6 else rng.uniform(0, 255, 3)
    cells = int(log_uniform(rng, 1, size))
    cloud = colour + rng.normal(0, log_uniform(rng, 1, 60), (cells, cells, rng.choice([1, 3])))
    return cv2.resize(np.clip(cloud, 0, 255).astype(np.uint8), (size, size))
