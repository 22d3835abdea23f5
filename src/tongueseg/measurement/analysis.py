"""Measuring one tongue."""

from functools import cached_property
from typing import NamedTuple, Self

import cv2
import numpy as np

from tongueseg.errors import MeasureError
from tongueseg.geometry import Mask, Pixels, Points
from tongueseg.inference.segmentation import Segmentation
from tongueseg.io.photo import Photo
from tongueseg.measurement import colour, correction, grades, quality, texture
from tongueseg.measurement.axis import find_axis
from tongueseg.measurement.coating import Surface, coating_figures, surface_of
from tongueseg.measurement.columns import COLUMNS
from tongueseg.measurement.cracks import crack_figures, find_cracks
from tongueseg.measurement.outline import tongue_in
from tongueseg.measurement.pose import pose_of, side_view_score
from tongueseg.measurement.settings import Settings
from tongueseg.measurement.shape import shape_of, symmetry_of
from tongueseg.measurement.signs_model import signs_model
from tongueseg.measurement.tooth_marks import find_tooth_marks
from tongueseg.measurement.view import view_of
from tongueseg.measurement.zones import ZONES, zone_map

Figures = dict[str, float | bool | str | None]


class Signs(NamedTuple):
    """Cracks and tooth marks, with the evidence in the photo's pixels."""

    scores: list[float]  # for each of `grades.SIGNS`
    cracks: list[Points]  # each one's outline
    tooth_marks: Points


class Analysis:
    """Each part is worked out when first asked for: a live camera needs only the flags.

    `mask` is the photo's size or, given its `corner` in the photo, any smaller.
    """

    def __init__(
        self, photo: Photo, mask: Mask, settings: Settings, corner: tuple[int, int] | None = None
    ) -> None:
        if corner is None and mask.shape != photo.frame.size[::-1]:
            found, wanted = ("x".join(map(str, s)) for s in (mask.shape[::-1], photo.frame.size))
            raise MeasureError(f"the mask is {found}, but the upright photo is {wanted}")
        self.photo, self.settings = photo, settings
        self.tongue = tongue_in(mask, corner or (0, 0))
        self.view = view_of(photo, self.tongue)
        if not self.view.mask.any():
            raise MeasureError("the mask is too thin to measure")
        self._pose = pose_of(photo, self.tongue)
        self._found_axis = find_axis(self.tongue, self.view, self._pose.directions)
        self._correction = correction.correction_from(photo, settings.reference)
        linear = colour.to_linear(self.view.pixels)
        self._lab = colour.to_lab(linear)
        lightness = cv2.extractChannel(self._lab, 0)
        if self._correction:
            self._lab = colour.to_lab(linear := self._correction.apply(linear))
        inner, highlights = colour.inner(self.view.mask), colour.highlights(self.view, lightness)
        self._quality = quality.quality_of(
            self.tongue, photo.frame, self.view, lightness, inner, highlights
        ) | {
            "cast_strength": quality.cast_strength(linear),
            "inside_mouth_score": self._pose.inside_mouth,
            "side_view_score": side_view_score(
                self._pose, symmetry_of(self.tongue, self._found_axis[0])
            ),
        }
        self._halos = cv2.dilate(highlights.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
        self._usable: Mask = usable if (usable := inner & ~self._halos).any() else inner
        self.flags = quality.flags_for(self._quality | {"area_px": self.tongue.area})
        self.flags["chart_missing"] = bool(settings.reference) and not self._correction

    @classmethod
    def of(cls, result: Segmentation, settings: Settings) -> Self:
        """Without making a mask of the whole photo."""
        return cls(
            result.photo, result.box_mask, settings, result.box[:2] if result.box else (0, 0)
        )

    @cached_property
    def axis(self) -> tuple[float, str]:
        """Degrees clockwise from upright, and whether that was given, found or assumed."""
        if self.settings.angle is not None:
            return (self.settings.angle + 180) % 360 - 180, "given"
        angle, clear = self._found_axis
        return angle, "found" if clear else "assumed"

    @cached_property
    def zones(self) -> Pixels:
        """uint8, of the view's size: each pixel's place in `ZONES` from 1, or 0 outside."""
        return zone_map(self.view, self.axis[0], self.settings.zones, self.settings.mirrored)

    @cached_property
    def surface(self) -> Surface:
        """The coating, the body and what is unknown, in the view."""
        return surface_of(self._lab, self.view.mask, self._usable, self._halos, self.axis[0])

    @property
    def not_graded(self) -> list[str]:
        """The flags for which there are no `signs`."""
        return grades.impediments(self.flags, self._quality)

    @cached_property
    def signs(self) -> Signs | None:
        """None if the photo does not allow them to be told."""
        model, view = signs_model(self.settings.signs_model), self.view
        if self.not_graded:
            return None
        reading = model.read(view.detail, view.detail_mask, self.axis[0])
        back = cv2.invertAffineTransform(reading.matrix)

        def in_photo(points: Points) -> Points:
            return view.in_photo(points @ back[:, :2].T + back[:, 2], enlarged=2)

        cracks = [*map(in_photo, find_cracks(reading))]
        return Signs(reading.scores, cracks, in_photo(find_tooth_marks(reading)))

    def figures(self) -> Figures:
        """Every one of `COLUMNS`, as a plain Python value."""
        (angle, source), signs, whole = self.axis, self.signs, self.view.mask
        zones = {zone: self.zones == number for number, zone in enumerate(ZONES, 1)}
        parts = zones | {
            "tongue": whole,
            "coating": self.surface.coating,
            "body": self.surface.body,
        }
        shape = shape_of(self.tongue, angle, self.settings.pixels_per_mm)
        figures = {
            "retake": any(self.flags.values()),
            "angle": angle,
            "angle_source": source,
            **self.flags,
            **self._quality,
            **shape,
            **{
                f"{n}_share": np.count_nonzero(z) / np.count_nonzero(whole)
                for n, z in zones.items()
            },
            **coating_figures(self.surface, zones),
            **colour.colour_figures(self._lab, parts, self._usable),
            **correction.correction_figures(self._correction),
            **texture.texture_figures(cv2.extractChannel(self._lab, 0), self._usable),
            **grades.grade_figures(signs.scores if signs else (), self.not_graded),
        }
        if signs:
            figures |= crack_figures(signs.cracks, shape["length_px"], self.tongue.area)
            figures["tooth_mark_count"] = len(signs.tooth_marks)
        return {name: _plain(figures.get(name)) for name in COLUMNS}


def _plain(value: object) -> float | bool | str | None:
    value = value.item() if isinstance(value, np.generic) else value
    assert value is None or isinstance(value, int | float | str)
    return round(value, 4) + 0.0 if isinstance(value, float) else value
