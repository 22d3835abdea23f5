"""`measure`: one photo's figures, from Python."""

import os
import warnings

from tongueseg.errors import MeasureError
from tongueseg.inference.segmentation import Segmentation
from tongueseg.inference.segmenter import segment
from tongueseg.io.photo import PhotoSource, open_photo
from tongueseg.measurement.analysis import Analysis, Figures
from tongueseg.measurement.quality import WARNINGS
from tongueseg.measurement.settings import ColourChart, GreyCard, Settings, Zones
from tongueseg.measurement.user_masks import MaskSource, checked_mask


def measure(
    photo: PhotoSource | Segmentation,
    mask: MaskSource | None = None,
    *,
    angle: float | None = None,
    mirrored: bool = False,
    zones: Zones | None = None,
    pixels_per_mm: float | None = None,
    reference: GreyCard | ColourChart | None = None,
    signs_model: str | os.PathLike[str] | None = None,
) -> Figures:
    """Measure the tongue's colour, coating, signs, shape and texture, and the photo's quality.

    Args:
        photo: a result of `segment`, or anything that `segment` takes. Arrays are RGB, not BGR.
        mask: anything that `from_mask` takes; by default the result's, or the shipped model's.
        angle: degrees clockwise from upright, tip down; by default it is found.
        mirrored: the photo is a mirror image, as some selfies are.
        zones: the shares of tip, root and sides.
        pixels_per_mm: the scale at the tongue, for sizes in millimetres.
        reference: a grey card or colour chart in the photo, to correct its colours by.
            `ColourChart()` looks for the chart.
        signs_model: a file from `train_signs`, to grade cracks and tooth marks by.

    Returns:
        A flat dict of plain values, each defined in `measurement.columns.COLUMNS`.

    Raises:
        MeasureError: if there is no tongue, or the mask or a setting cannot be used.
    """
    model = os.fspath(signs_model) if signs_model else None
    settings = Settings(angle, mirrored, zones or Zones(), pixels_per_mm, reference, model)
    opened = photo.photo if isinstance(photo, Segmentation) else open_photo(photo)
    if mask is None:
        mask = photo if isinstance(photo, Segmentation) else segment(opened)
    if isinstance(mask, Segmentation) and not mask.found:
        raise MeasureError("there is no tongue to measure: none was found in the photo")
    if isinstance(mask, Segmentation) and mask.photo is opened:
        figures = Analysis.of(mask, settings).figures()
    else:
        figures = Analysis(opened, checked_mask(opened, mask), settings).figures()
    for flag, warning in WARNINGS.items():
        if figures[flag]:
            warnings.warn(warning, stacklevel=2)
    return figures
