import cv2
import numpy as np
import pytest
from PIL import Image
from support import iou

from tongueseg.errors import DataError
from tongueseg.labels.masks import MaskImage


def read_mask(path):
    return MaskImage(path).truth().mask


WAYS = {
    "1-bit.png": lambda m: m,
    "0-1.png": lambda m: m.astype(np.uint8),
    "0-1-in-rgb.png": lambda m: np.dstack([m, m, m]).astype(np.uint8),
    "0-255.bmp": lambda m: m * np.uint8(255),
    "16-bit.png": lambda m: m * np.uint16(65535),
    "16-bit-0-1.png": lambda m: m.astype(np.uint16),
    "float.tif": lambda m: m.astype(np.float32),
    "dark-red.png": lambda m: m[..., None] * np.uint8([128, 0, 0]),
    "opaque-rgba.png": lambda m: np.dstack([m * 255] * 3 + [m * 0 + 255]).astype(np.uint8),
    "painted-layer.png": lambda m: np.dstack([np.full((*m.shape, 3), 200), m * 128]).astype("u1"),
    "black-layer.png": lambda m: m[..., None] * np.uint8([0, 0, 0, 255]),
    "lossy.jpg": lambda m: m * np.uint8(255),
}


def save_palette(path, indices, colours, **options):
    palette = np.zeros((256, 3), np.uint8)
    palette[list(colours)] = list(colours.values())
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette(palette.tobytes())
    image.save(path, **options)
    return path


@pytest.mark.parametrize("name", WAYS)
def test_each_way_of_saving_reads_the_same(put, truth, name):
    assert iou(read_mask(put(name, WAYS[name](truth))), truth) == 1
    assert not read_mask(put(name, WAYS[name](truth & False))).any()


@pytest.mark.parametrize("name", ["a.jpg", "a.webp"])
def test_dark_red_with_lossy_compression(put, truth, name):
    assert iou(read_mask(put(name, WAYS["dark-red.png"](truth))), truth) > 0.997


@pytest.mark.parametrize("window", [2, 3, 9])
def test_a_soft_edge_is_not_a_class(put, truth, window):
    soft = cv2.blur(truth * np.uint8(255), (window, window))
    assert np.array_equal(read_mask(put("a.png", soft)), soft > 127)


@pytest.mark.parametrize(
    ("tongue", "background", "colours", "options"),
    [
        (1, 0, {1: (0, 128, 0)}, {}),
        (1, 0, {1: (128, 0, 0)}, {"transparency": 0}),
        (255, 0, {255: (255, 255, 255)}, {}),
        (0, 1, {0: (255, 255, 255)}, {}),
        (1, 0, {1: (0, 0, 0)}, {}),
    ],
)
def test_palettes(tmp_path, truth, tongue, background, colours, options):
    indices = np.where(truth, tongue, background)
    path = save_palette(tmp_path / "a.png", indices, colours, **options)
    assert np.array_equal(read_mask(path), truth)


@pytest.mark.parametrize("mode", ["palette", "RGB", "grey"])
def test_vocs_ignore(tmp_path, put, truth, mode):
    void = cv2.dilate(truth * np.uint8(1), np.ones((7, 7))).view(bool) & ~truth
    indices = np.where(void, 255, truth * 15)
    path = save_palette(tmp_path / "a.png", indices, {15: (192, 128, 128), 255: (224, 224, 192)})
    if mode != "palette":
        put("a.png", np.array(Image.open(path).convert("RGB") if mode == "RGB" else indices, "u1"))
    mask, ignored = MaskImage(path).truth()
    assert np.array_equal(mask, truth)
    assert np.array_equal(ignored, void)


def test_several_classes_are_listed_and_can_be_chosen(put, truth):
    colours = truth[..., None] * np.uint8([128, 0, 0])
    colours[:50] = (0, 128, 0)
    path = put("a.png", colours)
    with pytest.raises(DataError, match=r"a\.png: .*'#008000', '#800000'.*--label"):
        read_mask(path)
    assert np.array_equal(MaskImage(path, chosen=frozenset(["#800000"])).truth().mask, truth)
    legend = {"#800000": "Tongue", "#008000": "lip"}
    named = MaskImage(path, chosen=frozenset(["Tongue"]), legend=legend)
    assert np.array_equal(named.truth().mask, truth)
