"""Mask images: black and white at any depth, colours, palettes, transparency or JPEG."""

import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tongueseg.errors import DataError
from tongueseg.geometry import Mask, Size
from tongueseg.io.photo import decoding
from tongueseg.labels.annotation import Annotation, Truth
from tongueseg.labels.classes import folded, is_background, is_ignored, listed

MAX_CLASSES = 32  # more values than this come from soft edges or lossy compression
VOC_IGNORE_INDEX = 255
VOC_IGNORE_COLOUR = "#e0e0c0"
VALUE = re.compile(r"\d+|#[0-9a-f]{6}")  # how a class is named without a legend
# Of a soft or compressed mask, most pixels are still this near to black or to its usual white.
FLAT_RANGE, MIN_FLAT_SHARE = 0.06, 0.7
LUMA = (0.299, 0.587, 0.114)

Codes = NDArray[Any]  # height x width: a grey level, a palette index or a packed colour


@dataclass(frozen=True)
class MaskImage(Annotation):
    """A label that is a picture: the file `source`, or `image` if that is given."""

    image: Image.Image | None = field(default=None, compare=False)
    legend: Mapping[str, str] = field(default_factory=dict)  # class names, by number or colour

    @property
    def classes(self) -> set[str]:
        """Those of its legend."""
        return {n for n in self.legend.values() if not is_background(n) and not is_ignored(n)}

    def truth(self, photo_size: Size = (0, 0)) -> Truth:
        """At the picture's own size."""
        with decoding.naming(self.source):
            stored = self.image or decoding.open_image(decoding.read_file(self.source))
            image = decoding.load_upright(stored)
            if image.mode == "1" and not (
                self.chosen or self.legend or image.has_transparency_data
            ):
                return Truth(np.asarray(image).view(np.uint8) > 0)
            image = _plain(image)
        counted = None if stored.format in ("JPEG", "MPO") else _values_in(image)
        if counted is None:
            return Truth(self._brighter_half(image))
        codes, values = _codes_of(image), counted
        void = [code for code, names in values.items() if self._is_void(names, image, values)]
        ignored = _among(codes, void) if void else None
        values = {code: names for code, names in values.items() if code not in void}
        mask = self._tongue(image, codes, values)
        return Truth(mask if ignored is None else mask & ~ignored, ignored)

    def _tongue(self, image: Image.Image, codes: Codes, values: dict[int, list[str]]) -> Mask:
        chosen = set(map(folded, self.chosen))
        named = {code: self._name(names) for code, names in values.items()}
        drawn = [code for code, names in values.items() if _luma(names, image) > 0]
        in_legend = any(named[code] in self.legend.values() for code in drawn)
        if in_legend or any(VALUE.fullmatch(name) for name in chosen):
            return _among(codes, [c for c in values if chosen & {*values[c], folded(named[c])}])
        solid = [code for code in values if len(values) <= 2 or _is_solid(codes == code)]
        if len(solid) > 2:
            advice = "say which is the tongue with --label"
            raise DataError(
                f"{self.source}: it has the classes {listed(named[code] for code in drawn)}: "
                + ("give the tongue's alone" if self.image else advice)
            )
        levels = {code: _luma(names, image) for code, names in values.items()}
        ends = [levels[code] for code in (solid if len(solid) == 2 else values)]
        if len(set(ends)) < 2:  # a plain image, or a palette whose colours are alike
            return _among(codes, [c for c in values if levels[c] or (len(values) > 1 and c)])
        return _among(codes, [c for c in values if levels[c] > (min(ends) + max(ends)) / 2])

    def _brighter_half(self, image: Image.Image) -> Mask:
        """By brightness, which JPEG keeps more sharply than colour."""
        levels = np.asarray(image.convert("L") if image.mode in ("P", "RGB") else image)
        sample = levels.ravel()[::7]
        # Not the brightest pixel: JPEG overshoots at an edge.
        typical = np.median(sample[sample >= sample.max() / 2])
        is_flat = np.minimum(sample, np.abs(sample - typical)) <= FLAT_RANGE * typical
        if is_flat.mean() < MIN_FLAT_SHARE:
            raise DataError(
                f"{self.source}: it has the many shades of a photo, or very many classes: "
                "a mask has one value for the tongue, and zero for the rest"
            )
        mask: Mask = levels > typical / 2
        return mask

    def _name(self, names: list[str]) -> str:
        return next((self.legend[name] for name in names if name in self.legend), names[0])

    def _is_void(self, names: list[str], image: Image.Image, values: dict[int, list[str]]) -> bool:
        """VOC's "ignore". Alone on black, 255 is the tongue; beside class numbers, it is not."""
        if VOC_IGNORE_COLOUR in names or is_ignored(self._name(names)):
            return True
        numbers = sorted(values)
        return (
            image.mode in ("L", "P")
            and names[0] == str(VOC_IGNORE_INDEX)
            and len(numbers) > 2
            and numbers[-2] < MAX_CLASSES
            and _is_solid(np.asarray(image) == numbers[-2])
        )


def _plain(image: Image.Image) -> Image.Image:
    """In mode L, P or RGB, or grey with more bits."""
    if image.has_transparency_data and image.mode != "I;16":
        layer = image.convert("RGBA")
        alpha = layer.getchannel("A")
        if np.asarray(alpha).min() < 255:
            # A painted layer: its colours matter only if it has several.
            painted = alpha.point(lambda opacity: 255 * (opacity > 0))
            flat = Image.composite(layer, Image.new("RGBA", image.size), painted).convert("RGB")
            if len(flat.getcolors(MAX_CLASSES) or ()) <= 2:
                return alpha
            return image if image.mode == "P" else flat
    if image.mode in ("L", "P", "F") or image.mode.startswith("I"):
        return image
    image = image.convert("L" if image.mode in ("1", "LA") else "RGB")
    first, *others = map(np.asarray, image.split())
    return image.getchannel(0) if all((first == other).all() for other in others) else image


def _values_in(image: Image.Image) -> dict[int, list[str]] | None:
    """Each code with the names that a user may call it by; None if there are too many."""
    if image.mode not in ("L", "P", "RGB"):
        levels = np.unique(np.asarray(image)).tolist()
        return None if len(levels) > MAX_CLASSES else {n: [f"{n:g}"] for n in levels}
    if (counts := image.getcolors(MAX_CLASSES)) is None:
        return None
    used: list[Any] = [value for _, value in counts]
    if image.mode == "RGB":
        return {int.from_bytes(rgb): [f"#{bytes(rgb).hex()}"] for rgb in used}
    if image.mode == "L":
        return {level: [str(level), f"#{bytes([level] * 3).hex()}"] for level in used}
    palette = bytes(image.getpalette() or ()).ljust(768, b"\0")
    return {index: [str(index), f"#{palette[3 * index : 3 * index + 3].hex()}"] for index in used}


def _codes_of(image: Image.Image) -> Codes:
    pixels = np.asarray(image)
    return pixels if pixels.ndim == 2 else pixels @ np.array([1 << 16, 1 << 8, 1], np.uint32)


def _among(codes: Codes, wanted: list[int]) -> Mask:
    masks = (codes == code for code in wanted)
    return reduce(operator.ior, masks) if wanted else np.zeros(codes.shape, bool)


def _luma(names: list[str], image: Image.Image) -> float:
    if image.mode not in ("P", "RGB"):
        return float(names[0])
    return float(np.dot(list(bytes.fromhex(names[-1][1:])), LUMA))


def _is_solid(mask: Mask) -> bool:
    """A class has an inside; the in-between values of a soft edge do not."""
    return bool(cv2.erode(mask.view(np.uint8), np.ones((3, 3), np.uint8)).any())
