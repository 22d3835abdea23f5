"""What the endpoints compute, on a worker thread."""

from typing import Literal

import numpy as np
from fastapi import HTTPException, Response
from pydantic import BaseModel, Field

from tongueseg.batch import outputs
from tongueseg.batch.layout import Kind
from tongueseg.errors import MeasureError
from tongueseg.labels.masks import mask_in
from tongueseg.measurement.analysis import Analysis, Figures
from tongueseg.measurement.pictures import zones_picture
from tongueseg.measurement.settings import Settings
from tongueseg.photo import Photo, decoding
from tongueseg.png import encode_picture
from tongueseg.segmentation import Segmentation
from tongueseg.segmenter import Segmenter
from tongueseg.server.uploads import refuse_if_huge

SegmentOutput = Literal["json", "mask", "cutout", "overlay"]
MeasureOutput = Literal["json", "zones"]


class Found(BaseModel):
    """Coordinates are pixels of the upright photo."""

    found: bool
    confidence: float
    box: tuple[int, int, int, int] | None = Field(description="x0, y0, x1, y1, the ends exclusive")
    polygons: list[list[tuple[int, int]]] = Field(description="x and y of edge pixels")
    tongue_count: int
    width: int
    height: int
    hints: list[str] | None = Field(default=None, description="the quality flags that are set")


class Measured(BaseModel):
    found: bool
    confidence: float | None = Field(description="null if a mask was sent")
    measurements: Figures | None = Field(description="null if there is no tongue")


def segment(segmenter: Segmenter, content: bytes, output: SegmentOutput, hints: bool) -> Response:
    result = segmenter.segment(photo := _photo(content))
    if output == "overlay":
        return _picture(encode_picture(result.overlay_array()), result.found)
    if output != "json":
        return _picture(outputs.encode(result, Kind(output)), result.found)
    return _json(
        Found(
            found=result.found,
            confidence=round(result.confidence, 4),
            box=result.box,
            polygons=[polygon.tolist() for polygon in result.polygons],
            tongue_count=result.tongue_count,
            width=result.size[0],
            height=result.size[1],
            hints=_hints(photo, result) if hints else None,
        )
    )


def measure(
    segmenter: Segmenter, files: dict[str, bytes], output: MeasureOutput, settings: Settings
) -> Response:
    photo, confidence = _photo(files["photo"]), None
    if "mask" in files:
        with decoding.naming("the mask"):
            refuse_if_huge(files["mask"])
            mask = mask_in(decoding.open_image(files["mask"]))
    else:
        result = segmenter.segment(photo)
        mask, confidence = result.mask, round(result.confidence, 4)
    analysis = Analysis(photo, mask, settings) if mask.any() else None
    if output == "json":
        figures = analysis.figures() if analysis else None
        return _json(Measured(found=bool(analysis), confidence=confidence, measurements=figures))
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
