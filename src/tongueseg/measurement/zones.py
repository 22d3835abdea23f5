"""The five zones, laid out along the tongue's own axis."""

import numpy as np

from tongueseg.geometry import Pixels
from tongueseg.measurement.outline import directions
from tongueseg.measurement.settings import Zones
from tongueseg.measurement.view import View

ZONES = ("tip", "centre", "root", "left", "right")
ZONE_TITLES = {z: f"subject's {z} side" if z in ("left", "right") else z for z in ZONES}
COLUMNS = {
    f"{z}_share": f"{title}: its share of the whole tongue" for z, title in ZONE_TITLES.items()
}


def zone_map(view: View, angle: float, shares: Zones, mirrored: bool) -> Pixels:
    """uint8 in the view: 0 outside the tongue, and from 1 in the order of `ZONES`."""
    rows, columns = np.nonzero(view.mask)
    across, along = (np.column_stack([columns, rows]) @ directions(angle)).T
    along -= along.min()
    # Two pixels thick, so that a slanting row has pixels at both of its ends.
    row = (along / 2).astype(np.intp)
    first, last = np.full(row.max() + 1, np.inf), np.full(row.max() + 1, -np.inf)
    np.minimum.at(first, row, across)
    np.maximum.at(last, row, across)
    sideways = (across - first[row] + 0.5) / (last[row] - first[row] + 1)
    if mirrored:
        sideways = 1 - sideways
    lengthways = (along + 0.5) / (along.max() + 1)
    # The subject faces the camera, so their left is on the picture's right.
    rules = {
        "tip": lengthways > 1 - shares.tip,
        "root": lengthways < shares.root,
        "left": sideways > 1 - shares.side,
        "right": sideways < shares.side,
    }
    zones = np.zeros(view.mask.shape, np.uint8)
    numbers = [ZONES.index(name) + 1 for name in rules]
    zones[rows, columns] = np.select(list(rules.values()), numbers, ZONES.index("centre") + 1)
    return zones
