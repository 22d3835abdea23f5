"""From files and bytes to Pillow images, within limits, with errors that name the cause."""

import os
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from io import BytesIO
from pathlib import Path

from PIL import ExifTags, Image, UnidentifiedImageError

from tongueseg.errors import MissingExtraError, PhotoError, needs_extra
from tongueseg.photo.formats import HEIF_SIGNATURE, PILLOW_FORMATS, RAW_SUFFIXES, SIGNATURE

MAX_PIXELS = 250_000_000
MAX_FILE_BYTES = 2_000_000_000

_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_pillow_limit_lock = threading.Lock()


def read_file(path: Path) -> bytes:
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
    return image


def check_size(width: int, height: int) -> None:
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
    return upright(image, orientation_of(image))


def upright(image: Image.Image, orientation: int) -> Image.Image:
    turn = _TO_UPRIGHT.get(orientation)
    return image if turn is None else image.transpose(turn)


def orientation_of(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # viewers show a photo with damaged EXIF as it is stored
        return 1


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
    except (PhotoError, MissingExtraError, MemoryError):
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
