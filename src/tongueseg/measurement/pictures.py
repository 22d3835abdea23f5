"""Pictures of a measured tongue, cropped to the mouth."""

import cv2
import numpy as np
from PIL import Image

from tongueseg.geometry import Pixels
from tongueseg.io.drawing import draw_outline
from tongueseg.measurement.analysis import Analysis
from tongueseg.measurement.zones import ZONES

ZONES_SIDE, THUMBNAIL_SIDE = 480, 224
COATING_COLOUR = (255, 225, 60)


def zones_picture(analysis: Analysis) -> Image.Image:
    """The zones in white, with their names, and the coating's edge in yellow."""
    pixels = _crop(analysis, ZONES_SIDE)
    draw_outline(pixels, analysis.coating, COATING_COLOUR)
    for number, name in enumerate(ZONES, 1):
        if (zone := analysis.zones == number).any():
            draw_outline(pixels, zone, (255, 255, 255))
            centre = (np.argwhere(zone).mean(axis=0) * pixels.shape[:2] / zone.shape)[::-1]
            (width, height), _ = cv2.getTextSize(name, 0, 0.5, 1)
            x, y = (centre + np.array([-width, height]) / 2).astype(int).tolist()
            cv2.rectangle(pixels, (x - 3, y - height - 2), (x + width + 3, y + 5), (30, 30, 30), -1)
            cv2.putText(pixels, name, (x, y), 0, 0.5, (255, 255, 255), 1, cv2.LINE_AA)
    return Image.fromarray(pixels)


def thumbnail(analysis: Analysis) -> Image.Image:
    """The outline alone, for the contact sheet."""
    pixels = _crop(analysis, THUMBNAIL_SIDE)
    draw_outline(pixels, analysis.view.mask)
    return Image.fromarray(pixels)


def _crop(analysis: Analysis, side: int) -> Pixels:
    window = analysis.view.window
    width, height = (max(round(side * length / max(window.size)), 1) for length in window.size)
    return analysis.photo.view(window, (width, height))[0].copy()
