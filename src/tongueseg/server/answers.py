"""What the endpoints compute, on a worker thread."""

from typing import Literal

import numpy as np
from fastapi import HTTPException, Response
from pydantic import BaseModel, Field

from tongueseg.errors import MeasureError
from tongueseg.inference.segmentation import Segmentation
from tongueseg.inference.segmenter import Segmenter
from tongueseg.io.photo import Photo, decoding
from tongueseg.io.png import encode_picture
from tongueseg.measurement.analysis import Analysis, Figures
from tongueseg.measurement.pictures import zones_picture
from tongueseg.measurement.quality import IMPLAUSIBLE_COLOUR
from tongueseg.measurement.settings import Settings
from tongueseg.measurement.user_masks import checked_mask
from tongueseg.server.uploads import refuse_if_huge

SegmentOutput = Literal["json", "mask", "cutout", "overlay"]
MeasureOutput = Literal["json", "zones"]


class Segmented(BaseModel):
    """Coordinates are pixels of the upright photo."""

    found: bool
    confidence: float = Field(description="the IoU that the network expects of its outline")
    tongue_probability: float = Field(description="the classifier's")
    box: tuple[int, int, int, int] | None = Field(description="x0, y0, x1, y1, the ends exclusive")
    polygons: list[list[tuple[int, int]]] = Field(description="x and y of edge pixels")
    tongue_count: int
    width: int
    height: int
    hints: list[str] | None = Field(default=None, description="the quality flags that are set")


class Measured(BaseModel):
    """The figures are those of `measurements.csv`."""

    found: bool
    confidence: float | None = Field(description="null if a mask was sent")
    measurements: Figures | None = Field(description="null if there is no tongue")
    message: str = Field(default="", description="a reason to distrust the figures")


def segment(segmenter: Segmenter, content: bytes, output: SegmentOutput, hints: bool) -> Response:
    """The answer of `/v1/segment`, for an encoded photo."""
    result = segmenter.segment(photo := _photo(content))
    if output != "json":
        return _picture(result.to_png(output), result.found)
    return _json(Segmented(**result.to_dict(), hints=_hints(photo, result) if hints else None))


def measure(
    segmenter: Segmenter, files: dict[str, bytes], output: MeasureOutput, settings: Settings
) -> Response:
    """The answer of `/v1/measure`, for the form's files."""
    photo, confidence = _photo(files["photo"]), None
    if "mask" in files:
        with decoding.naming("the mask"):
            refuse_if_huge(files["mask"])
        mask = checked_mask(photo, files["mask"])
    else:
        result = segmenter.segment(photo)
        mask, confidence = result.mask, round(result.confidence, 4)
    analysis = Analysis(photo, mask, settings) if mask.any() else None
    if output == "json":
        figures = analysis.figures() if analysis else None
        answer = Measured(found=bool(analysis), confidence=confidence, measurements=figures)
        if figures and figures["implausible_colour"]:
            answer.message = IMPLAUSIBLE_COLOUR
        return _json(answer)
    if not analysis:
        raise HTTPException(422, "there is no tongue to draw zones on")
    return _picture(encode_picture(np.asarray(zones_picture(analysis))), True)


def _photo(content: bytes) -> Photo:
    refuse_if_huge(content)
    return Photo(content)


def _hints(photo: Photo, result: Segmentation) -> list[str]:
    try:
        flags = Analysis(photo, result.mask, Settings()).flags if result.found else {}
    except MeasureError:
        return ["too_small"]
    return [flag for flag, is_set in flags.items() if is_set]


def _json(answer: BaseModel) -> Response:
    return Response(answer.model_dump_json(), media_type="application/json")


def _picture(png: bytes, found: bool) -> Response:
    return Response(png, media_type="image/png", headers={"X-Tongue-Found": str(found).lower()})
