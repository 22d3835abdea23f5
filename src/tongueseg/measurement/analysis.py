"""Measuring one tongue."""

from functools import cached_property

import cv2
import numpy as np

from tongueseg.errors import MeasureError
from tongueseg.geometry import Mask, Pixels
from tongueseg.io.photo import Photo
from tongueseg.measurement import colour, texture
from tongueseg.measurement.axis import find_axis
from tongueseg.measurement.coating import coating_in
from tongueseg.measurement.columns import COLUMNS
from tongueseg.measurement.correction import correction_from
from tongueseg.measurement.outline import tongue_in
from tongueseg.measurement.quality import flags_for, quality_of
from tongueseg.measurement.settings import Settings
from tongueseg.measurement.shape import shape_of
from tongueseg.measurement.view import view_of
from tongueseg.measurement.zones import ZONES, zone_map

Figures = dict[str, float | bool | str | None]


class Analysis:
    """Each part is worked out when first asked for: a live camera needs only the flags."""

    def __init__(self, photo: Photo, mask: Mask, settings: Settings) -> None:
        if mask.shape != photo.frame.size[::-1]:
            found, wanted = ("x".join(map(str, s)) for s in (mask.shape[::-1], photo.frame.size))
            raise MeasureError(f"the mask is {found}, but the upright photo is {wanted}")
        self.photo, self.settings = photo, settings
        self.tongue = tongue_in(mask)
        self.view = view_of(photo, self.tongue)
        if not self.view.mask.any():
            raise MeasureError("the mask is too thin to measure")
        self._linear = colour.to_linear(self.view.pixels)
        self._uncorrected = colour.to_lab(self._linear)
        lightness = cv2.extractChannel(self._uncorrected, 0)
        inner, highlights = colour.inner(self.view.mask), colour.highlights(self.view, lightness)
        self._quality = quality_of(
            self.tongue, photo.frame, self.view, lightness, inner, highlights
        )
        halos = cv2.dilate(highlights.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
        self._usable: Mask = inner & ~halos if (inner & ~halos).any() else inner
        self.flags = flags_for(self._quality | {"area_px": self.tongue.area})

    @cached_property
    def axis(self) -> tuple[float, str]:
        """Degrees clockwise from upright, and whether that was given, found or assumed."""
        if self.settings.angle is not None:
            return (self.settings.angle + 180) % 360 - 180, "given"
        angle, clear = find_axis(self.tongue, self.view)
        return angle, "found" if clear else "assumed"

    @cached_property
    def zones(self) -> Pixels:
        """uint8, of the view's size: each pixel's place in `ZONES` from 1, or 0 outside."""
        return zone_map(self.view, self.axis[0], self.settings.zones, self.settings.mirrored)

    @cached_property
    def coating(self) -> Mask:
        """Of the view's size."""
        return coating_in(self._corrected[0], self.view.mask, self._usable)

    @cached_property
    def _corrected(self) -> tuple[colour.Colours, float | None]:
        if not self.settings.reference:
            return self._uncorrected, None
        correction = correction_from(self.photo, self.settings.reference)
        return colour.to_lab(correction.apply(self._linear)), correction.delta_e

    def figures(self) -> Figures:
        """Every one of `COLUMNS`, as a plain Python value."""
        (lab, delta_e), (angle, source) = self._corrected, self.axis
        shape, scale = shape_of(self.tongue, angle), self.settings.pixels_per_mm
        figures: Figures = {
            "retake": any(self.flags.values()),
            **self.flags,
            **self._quality,
            **shape,
        }
        figures |= {"angle": angle, "angle_source": source, "correction_delta_e": delta_e}
        figures["area_mm2"] = scale and shape["area_px"] / scale**2
        figures |= {
            f"{side}_mm": scale and shape[f"{side}_px"] / scale for side in ("length", "width")
        }

        lightness, *opponents = cv2.split(lab)
        chroma, whole = cv2.magnitude(*opponents), self.view.mask
        parts = {zone: self.zones == number for number, zone in enumerate(ZONES, 1)}
        parts |= {"tongue": whole, "coating": self.coating, "body": whole & ~self.coating}
        for part, where in parts.items():
            figures[f"{part}_share"] = np.count_nonzero(where) / np.count_nonzero(whole)
            statistics = colour.statistics(lab, chroma, where & self._usable)
            figures |= {f"{part}_{name}": value for name, value in statistics.items()}
        textures = texture.texture_of(texture.grey_levels(lightness), self._usable)
        figures |= {f"texture_{name}": value for name, value in textures.items()}
        return {name: _plain(figures[name]) for name in COLUMNS}


def _plain(value: object) -> float | bool | str | None:
    value = value.item() if isinstance(value, np.generic) else value
    assert value is None or isinstance(value, int | float | str)
    return round(value, 4) + 0.0 if isinstance(value, float) else value
