"""Make the README's picture from the example drawing: python -m examples.picture"""

from pathlib import Path

import cv2
import numpy as np

import tongueseg
from tongueseg.io.jpeg import encode_jpeg
from tongueseg.measurement.analysis import Analysis
from tongueseg.measurement.pictures import signs_picture, thumbnail, zones_picture
from tongueseg.measurement.settings import Settings

HERE, HEIGHT = Path(__file__).parent, 300

if __name__ == "__main__":
    result = tongueseg.segment(HERE / "drawing.jpg")
    analysis = Analysis.of(result, Settings())
    parts = [
        result.photo.pixels,
        thumbnail(result, 480),
        zones_picture(analysis),
        signs_picture(analysis),
    ]
    sizes = ((round(HEIGHT * part.shape[1] / len(part)), HEIGHT) for part in parts)
    tiles = (
        cv2.resize(part, size, interpolation=cv2.INTER_AREA)
        for part, size in zip(parts, sizes, strict=True)
    )
    spaced = [np.pad(tile, ((0, 0), (3, 3), (0, 0)), constant_values=255) for tile in tiles]
    (HERE.parent / "docs/outputs.jpg").write_bytes(encode_jpeg(np.hstack(spaced)))
