"""A colour space that is stated without an ICC profile."""

import struct
from io import BytesIO

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, PngImagePlugin
from support import difference, display_p3, encoded

from tongueseg import PhotoError
from tongueseg.io.photo import Photo

# From linear sRGB, as the Adobe RGB (1998) and sRGB standards' matrices give it.
TO_ADOBE = np.array([[0.71513, 0.28487, 0], [0, 1, 0], [0, 0.04116, 0.95884]])


@pytest.fixture(scope="module")
def in_p3(drawing):
    profiles = ImageCms.createProfile("sRGB"), BytesIO(display_p3())
    return np.asarray(ImageCms.profileToProfile(Image.fromarray(drawing), *profiles))


@pytest.fixture(scope="module")
def in_adobe(drawing):
    levels = drawing / 255
    linear = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    return np.rint(255 * (linear @ TO_ADOBE.T) ** (256 / 563)).astype(np.uint8)


def png_with(pixels, **chunks):
    info = PngImagePlugin.PngInfo()
    for name, content in chunks.items():
        info.add(name.encode(), content)
    return encoded(pixels, "PNG", pnginfo=info)


def error(content, drawing, truth):
    return np.abs(Photo(content).pixels[truth].mean(axis=0) - drawing[truth].mean(axis=0)).max()


@pytest.mark.parametrize(("space", "is_adobe"), [(0xFFFF, True), (2, True), (1, False)])
def test_adobe_rgb_by_exif(drawing, in_adobe, truth, space, is_adobe):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: space, ExifTags.IFD.Interop: {1: "R03"}}
    content = encoded(in_adobe if is_adobe else drawing, "JPEG", quality=95, exif=exif)
    assert error(content, drawing, truth) < 1


def test_png_chunks(drawing, in_p3, in_adobe):
    adobe = struct.pack(">8I", 31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000)
    usual = struct.pack(">8I", 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000)
    gamma = struct.pack(">I", 45455)
    assert difference(Photo(png_with(in_p3, cICP=bytes([12, 13, 0, 1]))).pixels, drawing) < 0.5
    assert difference(Photo(png_with(in_adobe, cHRM=adobe, gAMA=gamma)).pixels, drawing) < 0.5
    assert np.array_equal(Photo(png_with(drawing, cHRM=usual, gAMA=gamma)).pixels, drawing)


def avif_with(pixels, primaries, transfer):
    content = bytearray(encoded(pixels, "AVIF", quality=95, speed=10))
    struct.pack_into(">2H", content, content.index(b"nclx") + 4, primaries, transfer)
    return content


def heic_with(pixels, primaries, transfer):
    heif, buffer = pytest.importorskip("pillow_heif"), BytesIO()
    heif.from_pillow(Image.fromarray(pixels)).save(
        buffer,
        quality=90,
        enc_params={"preset": "ultrafast"},
        color_primaries=primaries,
        transfer_characteristics=transfer,
        matrix_coefficients=6,
        full_range_flag=1,
    )
    return buffer.getvalue()


@pytest.mark.parametrize("tagged", [avif_with, heic_with])
def test_nclx(drawing, in_p3, truth, tagged):
    assert error(tagged(in_p3, 12, 13), drawing, truth) < 1.5
    for transfer, name in ((16, "PQ"), (18, "HLG")):
        with pytest.raises(PhotoError, match=f"HDR picture .{name}"):
            Photo(tagged(drawing[:64, :64], 9, transfer))
