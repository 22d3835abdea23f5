"""Drawing on pictures."""

from collections.abc import Sequence

import cv2
import numpy as np

from tongueseg.geometry import Mask, Pixels, Points, Rgb, frame_of

Colour = tuple[int, int, int]
OUTLINE_COLOUR = (0, 255, 140)


def draw_polygons(
    pixels: Rgb, polygons: Sequence[Points], colour: Colour = OUTLINE_COLOUR, thickness: int = 0
) -> None:
    """Draw closed lines in place; by default as thick as suits the picture's size."""
    thickness = thickness or max(round(max(pixels.shape) / 500), 1)
    lines = [np.round(polygon).astype(np.int32) for polygon in polygons]
    cv2.polylines(pixels, lines, True, colour, thickness, cv2.LINE_AA)


def draw_outline(
    pixels: Rgb, mask: Mask, colour: Colour = OUTLINE_COLOUR, thickness: int = 0
) -> None:
    """Draw a mask's edge in place. The mask covers the same view, at any resolution."""
    soft: Pixels = cv2.GaussianBlur(mask * np.uint8(255), (3, 3), 0)
    fitted = (cv2.resize(soft, frame_of(pixels).size) > 127).view(np.uint8)
    draw_polygons(
        pixels,
        cv2.findContours(fitted, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0],
        colour,
        thickness,
    )
