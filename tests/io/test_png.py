from io import BytesIO

import cv2
import numpy as np
import pytest
from support import opened

from tongueseg.geometry import Box, box_around
from tongueseg.io.png import encode_mask, encode_picture, encode_placed


@pytest.mark.parametrize("seed", range(20))
def test_pillow_reads_back_any_mask(seed):
    rng = np.random.default_rng(seed)
    mask = np.pad(rng.random(rng.integers(1, 30, 2)) > rng.random(), rng.integers(0, 3, (2, 2)))
    for box in (None, box_around(mask)):
        assert np.array_equal(opened(BytesIO(encode_mask(mask, box))), mask)


@pytest.mark.parametrize("seed", range(20))
def test_pillow_and_opencv_read_back_any_picture(seed):
    rng = np.random.default_rng(seed)
    pixels = rng.integers(0, 256, (*rng.integers(1, 40, 2), 3 + seed % 2), np.uint8)[:, ::-1]
    content = encode_picture(pixels)
    assert np.array_equal(opened(BytesIO(content)), pixels)
    decoded = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    assert np.array_equal(decoded[..., 2::-1], pixels[..., :3])


@pytest.mark.parametrize("seed", range(12))
def test_a_placed_part(seed):
    rng = np.random.default_rng(seed)
    (x0, x1, width), (y0, y1, height) = np.sort(rng.integers(0, 900, (2, 3))).tolist()
    place, whole = Box(x0, y0, x1 + 1, y1 + 1), np.zeros((height + 1, width + 1, 4), np.uint8)
    whole[place.slices] = rng.integers(0, 256, (place.height, place.width, 4))
    png = encode_placed(whole[place.slices], place, (width + 1, height + 1))
    assert np.array_equal(opened(BytesIO(png)), whole)
