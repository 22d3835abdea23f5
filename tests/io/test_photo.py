import struct
import zlib
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageOps
from support import difference, encoded, exif_with

from tongueseg import PhotoError
from tongueseg.geometry import Box, resample
from tongueseg.io.photo import Photo

ORIENTATIONS = range(1, 9)


def stored_as(upright, orientation):
    """What a camera stores for this orientation, from the EXIF standard's table."""
    turned = upright.swapaxes(0, 1)
    return [
        upright, upright[:, ::-1], upright[::-1, ::-1], upright[::-1],
        turned, turned[::-1], turned[::-1, ::-1], turned[:, ::-1],
    ][orientation - 1]  # fmt: skip


@pytest.mark.parametrize(
    ("format", "mode", "options"),
    [
        ("JPEG", "RGB", {"progressive": True}),
        ("JPEG", "CMYK", {}),
        ("PNG", "P", {}),
        ("PNG", "RGBA", {}),
        ("BMP", "RGB", {}),
        ("GIF", "P", {}),
        ("TIFF", "CMYK", {"compression": "tiff_lzw"}),
        ("WEBP", "RGB", {}),
        ("AVIF", "RGB", {"speed": 10}),
    ],
)
def test_each_format_gives_the_same_pixels(drawing, format, mode, options):
    image = Image.fromarray(drawing).convert(mode, palette=Image.Palette.ADAPTIVE)
    assert difference(Photo(encoded(image, format, **options)).pixels, drawing) < 3


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_16_bit_grey_is_scaled_not_clipped(drawing, format):
    grey = drawing[..., 0]
    pixels = Photo(encoded(grey.astype(np.uint16) * 257, format)).pixels
    assert np.array_equal(pixels, np.dstack([grey] * 3))


def test_what_is_transparent_is_not_seen(drawing, truth):
    pixels = Photo(encoded(np.dstack([drawing, truth * np.uint8(255)]), "PNG")).pixels
    assert np.array_equal(pixels[truth], drawing[truth])
    assert (pixels[~truth] == 255).all()


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_orientations(drawing, format, orientation):
    upright = drawing[100:260, 200:440]
    content = encoded(stored_as(upright, orientation), format, exif=exif_with(orientation))
    assert difference(Photo(content).pixels, upright) < 3


@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_a_reduced_jpeg_lines_up_with_the_full_one(orientation):
    y, x = np.mgrid[:2885, :2897]
    stripes = np.dstack([x % 64 < 32, y % 64 < 32, x < 0]).astype(np.uint8) * 255
    photo = Photo(encoded(stored_as(stripes, orientation), "JPEG", exif=exif_with(orientation)))
    assert photo.frame == Box(0, 0, 2897, 2885)
    for asked in (Box(501, 703, 1602, 1799), Box(90, 91, 300, 333)):
        pixels, window = photo.view(asked, (256, 256))
        assert window.overlap(asked) == asked.area
        errors = {
            shift: difference(pixels, resample(stripes[window.moved(*shift).slices], (256, 256)))
            for shift in [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]
        }
        assert min(errors, key=errors.get) == (0, 0)


def test_damaged_exif_and_profile_are_ignored(drawing):
    content = encoded(drawing, "JPEG", exif=b"Exif\0\0nonsense", icc_profile=b"nonsense")
    assert difference(Photo(content).pixels, drawing) < 3


def test_real_orientations(formats):
    folder = formats / "orientation"
    upright = Photo(folder / "hopper_orientation_1.jpg").pixels
    for orientation in ORIENTATIONS:
        turned = Photo(folder / f"hopper_orientation_{orientation}.jpg")
        assert difference(turned.pixels, upright) < 8


@pytest.mark.parametrize("space", ["displayp3", "adobergb"])
def test_real_profiles_become_srgb(formats, space):
    reference = Photo(formats / "images/pizza-rgb8-srgb.jpg")
    path = formats / f"images/pizza-rgb8-{space}.jpg"
    unconverted = difference(np.asarray(Image.open(path)), reference.pixels)
    assert difference(Photo(path).pixels, reference.pixels) < unconverted / 2
    views = [photo.view(photo.frame, (64, 64))[0] for photo in (Photo(path), reference)]
    assert difference(*views) < 1.5


def test_every_real_file_opens_upright(formats):
    pytest.importorskip("pillow_heif").register_heif_opener()
    for path in (formats / "images").iterdir():
        photo = Photo(path)
        assert photo.frame.size == ImageOps.exif_transpose(Image.open(path)).size
        assert photo.pixels.shape == (photo.frame.y1, photo.frame.x1, 3)


def test_heic(drawing):
    pytest.importorskip("pillow_heif").register_heif_opener()
    upright = drawing[100:260, 200:440]
    content = encoded(stored_as(upright, 6), "HEIF", exif=exif_with(6).tobytes(), quality=90)
    assert difference(Photo(content).pixels, upright) < 3
    with pytest.raises(PhotoError, match="truncated"):
        Photo(content[: len(content) // 2])


@pytest.mark.parametrize("format", ["JPEG", "PNG", "BMP", "TIFF", "WEBP", "AVIF"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_truncated_file_is_named_as_such(drawing, format):
    content = encoded(drawing[:200, :200], format)
    for length in (20, len(content) // 2, len(content) * 9 // 10):
        with pytest.raises(PhotoError, match="truncated"):
            Photo(content[:length])


@pytest.mark.parametrize("format", ["JPEG", "PNG", "BMP", "TIFF", "WEBP", "GIF"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_random_damage_gives_pixels_or_a_photo_error(drawing, format):
    rng = np.random.default_rng(0)
    content = np.frombuffer(encoded(drawing[:48, :48], format), np.uint8)
    refused = 0
    for _ in range(60):
        damaged = content.copy()
        damaged[rng.integers(0, min(160, len(content)), 3)] = rng.integers(0, 256, 3)
        try:
            assert Photo(damaged.tobytes()).pixels.shape[2] == 3
        except PhotoError:
            refused += 1
    assert refused


def test_too_many_pixels_are_refused_from_the_header():
    content = bytearray(encoded(Image.new("L", (8, 8)), "PNG"))
    content[16:24] = struct.pack(">II", 20000, 13000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    with pytest.raises(PhotoError, match=r"20000x13000.*250 megapixels"):
        Photo(content)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
def test_pillows_own_limit_neither_applies_nor_changes(drawing, format, monkeypatch):
    content = encoded(drawing, format, compression="tiff_lzw")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    assert difference(Photo(content).pixels, drawing) < 3
    assert Image.MAX_IMAGE_PIXELS == 1000


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"", "empty"),
        (b"name,age\n", "not an image"),
        ("nowhere.jpg", "cannot read"),
        ("photo.DNG", "RAW"),
        (np.zeros((8, 8, 3), np.float32), "uint8"),
        (np.zeros((3, 8, 8), np.uint8), r"\(3, 8, 8\)"),
        (np.zeros((0, 8, 3), np.uint8), "no pixels"),
    ],
)
def test_bad_input_names_the_cause(source, cause):
    with pytest.raises(PhotoError, match=cause):
        Photo(source)


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_a_jpeg_may_lack_its_end_marker_but_nothing_else(drawing, options):
    whole = encoded(drawing, "JPEG", **options)
    assert np.array_equal(Photo(whole[:-2]).pixels, Photo(whole).pixels)
    for lost in (40, 300, len(whole) // 3):
        with pytest.raises(PhotoError, match="truncated"):
            Photo(whole[:-lost])


def test_an_orientation_in_xmp_alone_is_ignored_as_viewers_do(drawing):
    content = encoded(drawing, "JPEG", xmp=b'<rdf:Description tiff:Orientation="6"/>')
    assert difference(Photo(content).pixels, drawing) < 3


@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_the_pictures_digest_outlasts_its_tags(drawing, orientation):
    plain = Photo(encoded(drawing, "JPEG")).picture_digest
    assert Photo(encoded(drawing, "JPEG", exif=exif_with(orientation))).picture_digest == plain
    assert Photo(encoded(drawing[:, ::-1], "JPEG")).picture_digest != plain


@pytest.mark.parametrize("turn", range(1, 9))
@pytest.mark.parametrize("subsampling", [0, 2])
def test_a_large_jpegs_pixels_are_pillows(drawing, turn, subsampling):
    large = Image.fromarray(drawing).resize((1501, 1203))
    content = encoded(large, "JPEG", exif=exif_with(turn), subsampling=subsampling)
    expected = np.asarray(ImageOps.exif_transpose(Image.open(BytesIO(content))))
    photo = Photo(content, in_full=subsampling == 0)
    photo.copy_of_pixels()[:] = 0
    assert np.array_equal(photo.pixels, expected)
    assert np.array_equal(photo.copy_of_pixels(), expected)
