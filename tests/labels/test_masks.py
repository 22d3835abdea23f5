import numpy as np
import pytest
from PIL import Image
from support import iou

from tongueseg.errors import DataError
from tongueseg.labels.masks import read_mask

WAYS = {
    "1-bit.png": lambda m: m,
    "0-1.png": lambda m: m.astype(np.uint8),
    "0-255.bmp": lambda m: m * np.uint8(255),
    "16-bit.png": lambda m: m * np.uint16(65535),
    "dark-red.png": lambda m: m[..., None] * np.uint8([128, 0, 0]),
    "painted-layer.png": lambda m: np.dstack([np.full((*m.shape, 3), 200), m * 128]).astype("u1"),
    "black-layer.png": lambda m: m[..., None] * np.uint8([0, 0, 0, 255]),
    "lossy.jpg": lambda m: m * np.uint8(255),
}


@pytest.mark.parametrize("name", WAYS)
def test_each_way_of_saving_reads_the_same(put, truth, name):
    assert iou(read_mask(put(name, WAYS[name](truth))), truth) == 1
    assert not read_mask(put(name, WAYS[name](truth & False))).any()


def test_palette(tmp_path, truth):
    image = Image.fromarray(truth.astype(np.uint8))
    image.putpalette([0, 0, 0, 0, 128, 0])
    image.save(tmp_path / "a.png")
    assert np.array_equal(read_mask(tmp_path / "a.png"), truth)


@pytest.mark.parametrize("other", [(128, 128, 0), (0, 128, 0), (224, 224, 192)])
def test_several_classes_are_not_guessed_at(put, truth, other):
    colours = truth[..., None] * np.uint8([128, 0, 0])
    colours[:50] = other
    with pytest.raises(DataError, match=r"a\.png has 3"):
        read_mask(put("a.png", colours))
