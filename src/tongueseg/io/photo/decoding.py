"""From files and bytes to Pillow images, within limits, with errors that name the cause."""

import os
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from io import BytesIO, TextIOBase
from pathlib import Path
from typing import Any

from PIL import Image, UnidentifiedImageError

from tongueseg.errors import MissingExtraError, PhotoError, needs_extra
from tongueseg.io.photo.formats import HEIF_SIGNATURE, PILLOW_FORMATS, RAW_SUFFIXES, SIGNATURE
from tongueseg.io.photo.orientation import upright_image
from tongueseg.io.photo.tags import note_cicp, orientation_of

MAX_PIXELS = 250_000_000
MAX_FILE_BYTES = 2_000_000_000

JPEG_END = b"\xff\xd9"
JPEG_READ_AHEAD = 16  # bytes

_pillow_limit_lock = threading.Lock()


def read_file(path: Path) -> bytes:
    """A photo file's content. The `PhotoError` that it may raise does not name the file."""
    if path.suffix.lower() in RAW_SUFFIXES:
        raise PhotoError("camera RAW files are not supported: export it as JPEG or TIFF")
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise PhotoError("it is not a file")
        if status.st_size > MAX_FILE_BYTES:
            raise PhotoError(f"the file is over the limit of {MAX_FILE_BYTES / 1e9:.0f} GB")
        return path.read_bytes()
    except OSError as error:
        raise PhotoError(f"cannot read the file: {error.strerror}") from error


def read_open_file(file: Any) -> bytes:
    """All of a binary file: from its start if it can seek, as Pillow reads one."""
    try:
        if getattr(file, "seekable", bool)():
            file.seek(0)
        content = None if isinstance(file, TextIOBase) else file.read()
    except (OSError, ValueError) as error:
        raise PhotoError(f"cannot read the file: {error}") from error
    if not isinstance(content, bytes):
        raise PhotoError('the file must be opened in binary mode, as with open(path, "rb")')
    return content


def open_image(content: bytes) -> Image.Image:
    """Read the header alone."""
    if not content:
        raise PhotoError("the file is empty")
    with _explaining_damage(), _without_pillow_limit():
        try:
            image = Image.open(BytesIO(content), formats=PILLOW_FORMATS)
        except UnidentifiedImageError:
            if not SIGNATURE.match(content):
                raise PhotoError(
                    "not an image in a supported format: "
                    "JPEG, PNG, BMP, GIF, TIFF, WebP, AVIF or HEIC"
                ) from None
            if not HEIF_SIGNATURE.match(content):
                raise PhotoError("the image is truncated or damaged: bad header") from None
            with needs_extra("heic", "reading HEIC"):
                from pillow_heif import HeifImageFile
            image = HeifImageFile(BytesIO(content))
    check_size(image.width, image.height)
    note_cicp(image, content)
    return image


def check_size(width: int, height: int) -> None:
    """Raises `PhotoError` for an empty image, or one past the limit."""
    if not width * height:
        raise PhotoError("the image has no pixels")
    if width * height > MAX_PIXELS:
        raise PhotoError(
            f"the image is too large: {width}x{height} pixels, "
            f"over the limit of {MAX_PIXELS // 10**6} megapixels"
        )


def load_upright(image: Image.Image) -> Image.Image:
    """Decode the pixels and turn them as the EXIF orientation says."""
    huge = image.width * image.height > (Image.MAX_IMAGE_PIXELS or MAX_PIXELS)
    with _explaining_damage(), _without_pillow_limit() if huge else nullcontext():
        image.load()
    # Only now: Pillow turns a TIFF while loading it, and drops the tag.
    return upright_image(image, orientation_of(image))


def with_padded_end(jpeg: bytes) -> bytes | None:
    """A JPEG that lacks only its end marker, made decodable; None if part of the picture is lost.

    Decoders read ahead. The picture is whole if what they find there does not change it.
    """
    end = JPEG_END if open_image(jpeg).info.get("progressive") else b""
    padded = [jpeg + filler * JPEG_READ_AHEAD + end for filler in (b"\0", b"\xaa")]
    with suppress(PhotoError):
        first, second = (hash(load_upright(open_image(content)).tobytes()) for content in padded)
        return padded[0] if first == second else None
    return None


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Put the file's name in front of a `PhotoError`."""
    try:
        yield
    except PhotoError as error:
        raise PhotoError(f"{os.fspath(path)}: {error}") from error


@contextmanager
def _explaining_damage() -> Iterator[None]:
    try:
        yield
    except PhotoError, MissingExtraError, MemoryError:
        raise
    except Exception as error:  # each decoder fails with its own kinds of exception
        raise PhotoError(f"the image is truncated or damaged: {str(error).strip()}") from error


@contextmanager
def _without_pillow_limit() -> Iterator[None]:
    """Pillow's limit is below a 200 MP photo, and the host program's too: lift it, then restore."""
    with _pillow_limit_lock:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = limit
