"""Pictures of a measured tongue, cropped to the mouth, at full resolution and with a legend."""

import cv2
import numpy as np

from tongueseg.geometry import Box, Points, Rgb, frame_of
from tongueseg.inference.segmentation import Segmentation
from tongueseg.io.drawing import Colour, draw_polygons
from tongueseg.measurement import grades
from tongueseg.measurement.analysis import Analysis
from tongueseg.measurement.layers import Layers, sign_layers, zone_layers
from tongueseg.measurement.zones import ZONES

MIN_WIDTH = 480  # a smaller crop is enlarged, so that its text can be read
MAX_ENLARGED = 1440
WHITE, INK = (255, 255, 255), (30, 30, 30)
COLOURS = {
    "coating": (255, 225, 60),
    "unknown": (70, 120, 255),
    "cracks": (0, 255, 255),
    "tooth_marks": (0, 255, 90),
}
TINT = 0.35


def zones_picture(analysis: Analysis) -> Rgb:
    """The zones in white, with their names. The coating and what is unknown are tinted."""
    pixels, layers = _crop(analysis, zone_layers(analysis))
    tinted = pixels.copy()
    for name in ("coating", "unknown"):
        cv2.fillPoly(
            tinted, [np.rint(line).astype(np.int32) for line in layers[name]], COLOURS[name]
        )
    pixels = cv2.addWeighted(tinted, TINT, pixels, 1 - TINT, 0)
    for name, lines in layers.items():
        draw_polygons(pixels, lines, COLOURS.get(name, WHITE))
    for zone in filter(layers.get, ZONES):
        _label(pixels, zone, max(layers[zone], key=len))
    legend = [("coating", COLOURS["coating"]), ("shadow or gloss: unknown", COLOURS["unknown"])]
    return _with_legend(pixels, [*legend, ("zones; untinted is body", WHITE)])


def signs_picture(analysis: Analysis) -> Rgb:
    """The cracks and tooth marks that were found, with the grades."""
    pixels, layers = _crop(analysis, sign_layers(analysis))
    if not analysis.signs:
        reasons = ", ".join(analysis.not_graded).replace("_", " ")
        return _with_legend(pixels, [(f"not graded: {reasons}", INK)])
    legend = []
    for sign, score in zip(grades.SIGNS, analysis.signs.scores, strict=True):
        draw_polygons(pixels, layers[sign], COLOURS[sign])
        grade = grades.GRADES[round(score)]
        legend.append((f"{sign.replace('_', ' ')}: {grade}; places estimated", COLOURS[sign]))
    return _with_legend(pixels, legend)


def _crop(analysis: Analysis, layers: Layers) -> tuple[Rgb, Layers]:
    window = analysis.view.window
    scale = max(min(MIN_WIDTH / window.width, MAX_ENLARGED / window.height), 1)
    pixels = cv2.resize(analysis.photo.crop(window), None, fx=scale, fy=scale)
    return pixels, {
        name: [(line - window[:2] + 0.5) * scale - 0.5 for line in lines]
        for name, lines in layers.items()
    }


def _label(pixels: Rgb, text: str, outline: Points) -> None:
    scale = frame_of(pixels).width / MIN_WIDTH
    size = np.array(cv2.getTextSize(text, 0, scale / 2, _stroke(scale))[0])
    centre = (outline.min(axis=0) + outline.max(axis=0)) / 2
    corners = np.rint([centre - size / 2 - 3 * scale, centre + size / 2 + 3 * scale]).astype(int)
    cv2.rectangle(pixels, *corners.tolist(), INK, cv2.FILLED)  # type: ignore[call-overload]
    _write(pixels, text, centre + size * (-0.5, 0.4), scale)


def _with_legend(pixels: Rgb, entries: list[tuple[str, Colour]]) -> Rgb:
    scale = frame_of(pixels).width / MIN_WIDTH
    below = round((24 * len(entries) + 10) * scale)
    whole = cv2.copyMakeBorder(pixels, 0, below, 0, 0, cv2.BORDER_CONSTANT, value=INK)
    for number, (text, colour) in enumerate(entries):
        start = np.array([10 * scale, len(pixels) + (10 + 24 * number) * scale])
        corners = np.rint([start, start + 14 * scale]).astype(int)
        cv2.rectangle(whole, *corners.tolist(), colour, cv2.FILLED)  # type: ignore[call-overload]
        _write(whole, text, start + np.array([22, 12]) * scale, scale)
    return whole


def _write(pixels: Rgb, text: str, start: Points, scale: float) -> None:
    place = np.rint(start).astype(int).tolist()
    cv2.putText(pixels, text, place, 0, scale / 2, WHITE, _stroke(scale), cv2.LINE_AA)


def _stroke(scale: float) -> int:
    return max(round(scale), 1)


def thumbnail(result: Segmentation, side: int) -> Rgb:
    """The outline in its surroundings or, without one, the whole photo."""
    frame = result.photo.frame
    window = result.box.grown(0.25, frame) if result.box else frame
    scale = side / max(window.size)
    pixels, window = result.photo.view(window, Box(0, 0, *window.size).scaled(scale, scale).size)
    scales = np.divide(frame_of(pixels).size, window.size)
    draw_polygons(pixels := pixels.copy(), [(p - window[:2]) * scales for p in result.polygons])
    return pixels
