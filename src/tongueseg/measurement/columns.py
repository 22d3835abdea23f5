"""Every figure's name and definition, in the order of the table."""

from tongueseg.measurement import (
    axis,
    coating,
    colour,
    correction,
    cracks,
    grades,
    quality,
    shape,
    texture,
    tooth_marks,
    zones,
)

CORE = (
    *("retake", "cracks", "cracks_score", "tooth_marks", "tooth_marks_score", "coating_share"),
    *(f"{part}_{axis}" for part in ("body", "coating") for axis in "Lab"),
    "length_to_width",
)
_GROUPS = grades, quality, axis, shape, cracks, tooth_marks, coating, zones, colour, texture
_ALL: dict[str, str] = {
    name: meaning for group in (*_GROUPS, correction) for name, meaning in group.COLUMNS.items()
}
COLUMNS = {name: _ALL[name] for name in CORE} | _ALL
