"""A user's own mask, checked as a labelled set's are, whichever interface it came through."""

import os
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from tongueseg.errors import DataError, MaskTypeError, MeasureError
from tongueseg.geometry import Mask, Pixels, frame_of, resample
from tongueseg.inference.segmentation import Segmentation
from tongueseg.inference.segmenter import shipped_mask
from tongueseg.io.photo import Photo, PhotoSource, decoding, open_photo
from tongueseg.labels.annotation import Annotation, Shape
from tongueseg.labels.classes import TONGUE
from tongueseg.labels.fitting import fit_label
from tongueseg.labels.masks import MaskImage

type MaskSource = Pixels | Image.Image | Segmentation | bytes | str | os.PathLike[str]

NAME = Path("the mask")  # in messages, for one that is no file
DETAIL_SIDE = 48
MIN_CORRELATION = 0.75  # of a photo's detail with that of a recoloured or recompressed copy


def from_mask(photo: PhotoSource, mask: MaskSource) -> Segmentation:
    """A result like `segment`'s, made from your own mask. An empty mask means no tongue.

    Args:
        photo: anything that `segment` takes.
        mask: of the upright photo's size: an array (H, W) of bools, of two values, or of
            probabilities; a PIL image; a mask file's path or bytes; or another result.

    Raises:
        MeasureError: if the mask does not fit the photo, is inverted, has several classes or is
            itself a photo.
    """
    opened = open_photo(photo)
    return Segmentation.of_mask(opened, checked_mask(opened, mask))


def checked_mask(photo: Photo, source: MaskSource) -> Mask:
    """bool (H, W), on the upright photo."""
    if isinstance(source, Segmentation):
        _require_same_picture(photo, source)
        return source.mask
    try:
        label = _label_of(source)
        fit = fit_label(label, photo.frame.size, photo.orientation, lambda: shipped_mask(photo))
    except DataError as error:
        raise MeasureError(*error.args) from error
    return fit.truth.mask


def _label_of(source: object) -> Annotation:
    if isinstance(source, str | os.PathLike):
        return MaskImage(Path(source))
    if isinstance(source, bytes):
        with decoding.naming(NAME):
            source = decoding.open_image(source)
    if isinstance(source, np.ndarray):
        array = _plain_array(source)
        if array.dtype == bool:
            shapes = (Shape(TONGUE, lambda _: array),)
            return Annotation(NAME, "", frame_of(array).size, shapes, chosen=frozenset([TONGUE]))
        source = Image.fromarray(array)
    if not isinstance(source, Image.Image):
        raise MaskTypeError(
            "a mask is an array, a PIL image, a path, a file's bytes or a result of `segment`, "
            f"not {type(source).__name__}"
        )
    return MaskImage(NAME, image=source)


def _plain_array(array: Pixels) -> Pixels:
    """bool, or of a type that Pillow takes."""
    array = array[..., 0] if array.shape[2:] == (1,) else array
    is_colour = array.dtype == np.uint8 and array.shape[2:] in ((3,), (4,))
    if array.dtype.kind not in "buif" or not (array.ndim == 2 or is_colour) or not array.size:
        raise MeasureError(f"a mask is height x width, of numbers, not {array.dtype} {array.shape}")
    if array.dtype in (bool, np.uint8):
        return array
    if not array.min() >= 0:
        raise MeasureError("the mask has values below zero, or NaN: for logits, give `logits > 0`")
    return array > 0.5 if array.max() <= 1 else array.astype(np.float32)


def _require_same_picture(photo: Photo, result: Segmentation) -> None:
    advice = "give `measure` the result alone, or segment this very photo"
    if result.size != photo.frame.size:
        sizes = ["x".join(map(str, size)) for size in (result.size, photo.frame.size)]
        raise MeasureError(
            f"the result is for an upright {sizes[0]} photo, but this one is {sizes[1]}: {advice}"
        )
    if result.box is None or result.photo is photo:
        return
    size = DETAIL_SIDE, DETAIL_SIDE
    inside = cv2.erode(resample(result.box_mask * np.uint8(255), size), np.ones((9, 9))) == 255
    first, second = (_detail(p.view(result.box, size)[0])[inside] for p in (photo, result.photo))
    if first @ second < MIN_CORRELATION * np.linalg.norm(first) * np.linalg.norm(second):
        raise MeasureError(
            f"the result is for another picture, or for this one turned or mirrored: {advice}"
        )


def _detail(pixels: Pixels) -> Pixels:
    """Without the shading, which any two tongues share."""
    grey: Pixels = pixels.mean(axis=2, dtype=np.float32)
    detail: Pixels = cv2.subtract(cv2.GaussianBlur(grey, (3, 3), 0), cv2.blur(grey, (7, 7)))
    return detail
