"""Every figure's name and definition, in the order of the table."""

from tongueseg.measurement.colour import STATISTICS
from tongueseg.measurement.quality import FLAGS
from tongueseg.measurement.texture import PROPERTIES
from tongueseg.measurement.zones import ZONES

PARTS = {
    "tongue": "whole tongue",
    **{zone: f"subject's {zone} side" if zone in ("left", "right") else zone for zone in ZONES},
    "body": "body",
    "coating": "coating",
}
COLUMNS = {
    "retake": "whether any of the quality flags is set",
    **{
        flag: f"whether {column} is {'under' if is_minimum else 'over'} {value:g}"
        for flag, (column, value, is_minimum) in FLAGS.items()
    },
    "angle": "degrees by which the tongue is turned clockwise from upright, tip down",
    "angle_source": "found; given; or assumed, as the likely direction nearest to upright",
    "area_px": "pixels of the mask, without specks",
    "length_px": "extent along the axis",
    "width_px": "extent across the axis",
    "area_mm2": "area in square millimetres; blank without a scale",
    "length_mm": "length in millimetres; blank without a scale",
    "width_mm": "width in millimetres; blank without a scale",
    "length_to_width": "length over width",
    "roundness": "4 pi area over the perimeter squared: 1 for a disc",
    "convexity": "area over that of the convex hull",
    "symmetry": "IoU of the outline with its mirror image about the axis",
    "waviness": "RMS of the outline's waves finer than 8 a round, over the square root of the area",
    "coating_share": "the coating's share of the whole tongue",
    **{f"{zone}_share": f"{PARTS[zone]}: its share of the whole tongue" for zone in ZONES},
    **{
        f"{part}_{name}": f"{title}: {meaning}"
        for part, title in PARTS.items()
        for name, meaning in STATISTICS.items()
    },
    **{f"texture_{name}": f"co-occurrence: {meaning}" for name, meaning in PROPERTIES.items()},
    "sharpness": "fine detail over coarser detail, in the tongue's lightness",
    "exposure_L": "the tongue's mean lightness with its highlights, before any correction",
    "red_ratio": "mean red over the larger of green and blue, uncorrected; low if read as BGR",
    "clipped_share": "share of the tongue where a channel is at its limit",
    "highlight_share": "share of the tongue left out as highlights",
    "cut_off_share": "share of the outline that lies on the photo's edge",
    "correction_delta_e": "mean CIE76 difference left on the card or chart; blank without one",
}
