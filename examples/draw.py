"""Generates the example, drawing.jpg: a drawing, not a photograph of anyone."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

WIDTH, HEIGHT = 768, 576


def draw() -> tuple[np.ndarray, np.ndarray]:
    """The drawing's RGB pixels, and the mask of its tongue."""
    rng = np.random.default_rng(0)
    y, x = np.mgrid[:HEIGHT, :WIDTH].astype(np.float32)
    x -= WIDTH / 2
    canvas = np.full((HEIGHT, WIDTH, 3), (58, 66, 78), np.float32)

    def oval(cx, cy, rx, ry, power=2.0):
        return (np.abs((x - cx) / rx) ** power + np.abs((y - cy) / ry) ** power) < 1

    def paint(shape, colour, blur=1.0, opacity=1.0):
        alpha = opacity * cv2.GaussianBlur(shape.astype(np.float32), (0, 0), blur)[..., None]
        canvas[:] += alpha * (np.array(colour, np.float32) - canvas)

    def grain(size):
        noise = cv2.GaussianBlur(rng.standard_normal(x.shape, np.float32), (0, 0), size)
        return noise / noise.std()

    face = oval(0, 120, 310, 430, 2.2)
    paint(face, (222, 176, 148), 2)
    paint(face & ~oval(0, 100, 265, 400), (170, 122, 98), 28, 0.7)
    paint(oval(0, 62, 88, 40), (176, 124, 102), 10, 0.7)
    paint(oval(0, 22, 62, 48), (232, 186, 160), 9)
    for side in (-38, 38):
        paint(oval(side, 70, 20, 10), (84, 48, 42), 3)

    paint(oval(0, 250, 158, 108), (176, 92, 92), 3)
    paint(oval(0, 138, 18, 12), (218, 170, 144), 4)
    mouth = oval(0, 246, 134, 76)
    paint(mouth, (44, 14, 18), 2)
    teeth = mouth & ~oval(0, 268, 150, 76) & (np.abs(x) < 88) & (y < 230) & (np.abs(x) % 30 > 1.5)
    paint(teeth, (232, 224, 206))

    tongue = oval(0, 306, 110, 158, 2.3) & oval(0, 360, 170, 148, 2.6)
    paint(np.roll(tongue, 12, axis=0), (80, 36, 34), 8, 0.75)
    surroundings = canvas.copy()
    paint(np.ones_like(tongue), (186, 92, 102))
    paint(oval(0, 322, 88, 118), (216, 132, 138), 14)
    paint(oval(0, 284, 58, 84) * (0.8 + 0.2 * grain(2)), (226, 196, 190), 13, 0.8)
    paint(oval(0, 310, 3, 84), (160, 84, 92), 3, 0.6)
    paint(y < 228, (96, 44, 48), 16, 0.6)
    canvas += (4 * grain(0.9) + 2.5 * grain(2.5))[..., None]
    paint(~tongue, surroundings)

    canvas += 1.5 * grain(0.8)[..., None]
    pixels = canvas.clip(0, 255).astype(np.uint8)
    for line, text in enumerate(("A generated drawing,", "not a photograph")):
        cv2.putText(pixels, text, (14, 536 + 24 * line), 0, 0.6, (240, 240, 240), 1, cv2.LINE_AA)
    return pixels, tongue


if __name__ == "__main__":
    Image.fromarray(draw()[0]).save(Path(__file__).with_name("drawing.jpg"), quality=92)
