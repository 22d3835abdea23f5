"""Any input as upright sRGB pixels, decoded no more finely than they are needed."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import simplejpeg
from PIL import Image

from tongueseg.errors import PhotoError, PhotoTypeError
from tongueseg.geometry import Box, Pixels, frame_of, resample
from tongueseg.io.photo import colour, decoding, orientation
from tongueseg.io.photo.tags import orientation_of

type PhotoSource = (
    str
    | os.PathLike[str]
    | BinaryIO
    | bytes
    | bytearray
    | memoryview
    | Image.Image
    | Pixels
    | Photo
)

FIRST_SIDE = 560  # a JPEG's shorter side at first: enough for both passes on most photos
DIGEST_ROW_STEP = 4


class _Decoded(NamedTuple):
    pixels: Pixels
    transform: colour.Transform | None
    reduction: int = 1  # photo pixels per decoded pixel, along each side


class Photo:
    """An upright sRGB photo. It keeps its own copy, so the source may change afterwards.

    `in_full` says that every pixel will be needed. It changes no result: a large JPEG's two
    decodings then run side by side.
    """

    def __init__(self, source: PhotoSource, in_full: bool = False) -> None:
        self._jpeg: bytes | None = None
        self._ahead: Pixels | None = None  # all of the JPEG's pixels, until they are asked for
        self._decoded: _Decoded
        self.format: str | None = None  # Pillow's name for it, if the photo came encoded
        self.orientation = 1  # EXIF's: how the stored pixels were turned
        if isinstance(source, str | os.PathLike):
            source = decoding.read_file(Path(source))
        elif hasattr(source, "read"):
            source = decoding.read_open_file(source)
        if isinstance(source, bytes | bytearray | memoryview):
            content = bytes(source)
            source = decoding.open_image(content)
            self.format = source.format
            if source.format in ("JPEG", "MPO"):
                if in_full and min(source.size) >= 2 * FIRST_SIDE:
                    self._open_jpeg_in_full(content, source)
                else:
                    self._open_jpeg(content, source)
                return
        self._decoded = self._first = _decode(source)
        self.frame = frame_of(self._decoded.pixels)
        if isinstance(source, Image.Image):
            self.orientation = orientation_of(source)

    @cached_property
    def picture_digest(self) -> str:
        """A hash of the stored pixels alone: the same after the file's tags were edited."""
        rows = orientation.as_stored(self._first.pixels, self.orientation)[::DIGEST_ROW_STEP]
        return hashlib.sha256(f"{rows.shape}".encode() + rows.tobytes()).hexdigest()

    @cached_property
    def pixels(self) -> Pixels:
        """uint8 RGB, height x width x 3. Not to be written to."""
        return self.crop(self.frame)

    def copy_of_pixels(self) -> Pixels:
        """`pixels`, to draw on."""
        if self._jpeg and self._decoded.reduction > 1:  # decoding makes a new array anyway
            pixels, transform, _ = self._decode_again(self._jpeg, 1)
            return np.require(colour.apply(transform, pixels), requirements="W")
        return self.pixels.copy()

    def crop(self, window: Box) -> Pixels:
        """A window's pixels at full resolution."""
        decoded = self._at_most(1)
        return colour.apply(decoded.transform, decoded.pixels[window.slices])

    def view(self, window: Box, size: tuple[int, int]) -> tuple[Pixels, Box]:
        """A window stretched to `size` (width, height), and the window as it was really cut."""
        pixels, transform, reduction = self._at_most(max(window.size) / max(size))
        # A reduced JPEG rounds up, and mirroring moves its partial pixels to the front.
        left = -self.frame.x1 % reduction if self.orientation in (2, 3, 6, 7) else 0
        top = -self.frame.y1 % reduction if self.orientation in (3, 4, 7, 8) else 0
        cut = window.moved(left, top).scaled(1 / reduction, 1 / reduction)
        covered = cut.scaled(reduction, reduction).moved(-left, -top)
        stretched = resample(pixels[cut.slices], size)
        return colour.apply(transform, stretched), covered.clipped(self.frame)

    def _open_jpeg(self, content: bytes, header: Image.Image) -> None:
        self.orientation, most = orientation_of(header), min(header.size) / FIRST_SIDE
        self.frame = Box(0, 0, *orientation.turned_size(header.size, self.orientation))
        try:
            self._jpeg, self._decoded = content, self._decode_jpeg(content, most)
        except PhotoError:
            if not (padded := decoding.with_padded_end(content)):
                raise
            self._jpeg, self._decoded = padded, self._decode_jpeg(padded, most)
        self._first = self._decoded

    def _open_jpeg_in_full(self, content: bytes, header: Image.Image) -> None:
        with ThreadPoolExecutor(1) as other:
            ahead = other.submit(_full_rgb, content)
            self._open_jpeg(content, header)
        if self._jpeg is content:  # otherwise its end had to be padded
            self._ahead = ahead.result()

    def _at_most(self, reduction: float) -> _Decoded:
        if self._jpeg and self._decoded.reduction > max(reduction, 1):
            self._decoded = self._decode_again(self._jpeg, reduction)
        return self._decoded

    def _decode_again(self, content: bytes, most: float) -> _Decoded:
        if most < 2:
            stored = _full_rgb(content) if self._ahead is None else self._ahead
            self._ahead = None
            if stored is not None:
                pixels = orientation.upright(stored, self.orientation)
                return _Decoded(pixels, self._first.transform)
        return self._decode_jpeg(content, most)

    @staticmethod
    def _decode_jpeg(content: bytes, most: float) -> _Decoded:
        image = decoding.open_image(content)
        reduction = next((r for r in (8, 4, 2) if r <= min(most, *image.size)), 1)
        image.draft(None, (image.width // reduction, image.height // reduction))
        return _decode(image)._replace(reduction=reduction)


def open_photo(source: PhotoSource) -> Photo:
    """An error names the file, if there is one."""
    with decoding.naming(source) if isinstance(source, str | os.PathLike) else nullcontext():
        return source if isinstance(source, Photo) else Photo(source)


def _full_rgb(jpeg: bytes) -> Pixels | None:
    """Pillow's pixels in half its time, unchecked and as stored; None for an unusual JPEG."""
    with suppress(ValueError):
        if decoding.open_image(jpeg).mode == "RGB":
            return np.asarray(simplejpeg.decode_jpeg(jpeg, strict=False))
    return None


def _decode(source: object) -> _Decoded:
    if isinstance(source, np.ndarray):
        if source.dtype != np.uint8 or source.ndim < 2 or source.shape[2:] not in ((), (3,), (4,)):
            raise PhotoError(
                "an array must be uint8, height x width x 3 (RGB), x 4 (RGBA) or grey, "
                f"not {source.dtype} {source.shape}"
            )
        decoding.check_size(*frame_of(source).size)
        if source.shape[2:] == (3,):
            return _Decoded(np.array(source, order="C"), None)
        source = Image.fromarray(source)
    if not isinstance(source, Image.Image):
        raise PhotoTypeError(
            f"a photo is a path, an open file, bytes, a PIL image or an array, "
            f"not {type(source).__name__}"
        )
    decoding.check_size(*source.size)
    return _Decoded(*colour.to_rgb(decoding.load_upright(source), source))
