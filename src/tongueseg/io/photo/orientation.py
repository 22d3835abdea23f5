"""The eight EXIF orientations: how stored pixels are turned and mirrored to be upright."""

import cv2
import numpy as np
from PIL import Image

from tongueseg.geometry import Pixels, Size

_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}  # OpenCV's codes, after any transposing
_INVERSE = {6: 8, 8: 6}  # each of the others undoes itself


def upright_image(image: Image.Image, orientation: int) -> Image.Image:
    """The image as a viewer shows it."""
    turn = _TO_UPRIGHT.get(orientation)
    return image if turn is None else image.transpose(turn)


def upright(stored: Pixels, orientation: int) -> Pixels:
    """Likewise for a bool or uint8 array."""
    if orientation not in _TO_UPRIGHT:
        return stored
    turned: Pixels = stored.view(np.uint8)
    if orientation >= 5:
        turned = cv2.transpose(turned)
    if orientation != 5:
        turned = cv2.flip(turned, _FLIPS[orientation], turned if orientation > 5 else None)
    return turned.view(stored.dtype)


def as_stored(shown: Pixels, orientation: int) -> Pixels:
    """The reverse of `upright`."""
    return upright(shown, _INVERSE.get(orientation, orientation))


def turned_size(size: Size, orientation: int) -> Size:
    """The upright size from the stored one, or the reverse."""
    return size[::-1] if 5 <= orientation <= 8 else size
