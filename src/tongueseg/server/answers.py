"""What the endpoints compute, on a worker thread."""

from typing import Literal

from fastapi import HTTPException, Response
from pydantic import BaseModel, Field

from tongueseg.errors import MeasureError
from tongueseg.inference.segmentation import Segmentation
from tongueseg.inference.segmenter import Segmenter
from tongueseg.io.jpeg import encode_jpeg
from tongueseg.io.photo import Photo, decoding
from tongueseg.io.png import encode_picture
from tongueseg.measurement.analysis import Analysis, Figures
from tongueseg.measurement.layers import sign_layers, zone_layers
from tongueseg.measurement.pictures import signs_picture, zones_picture
from tongueseg.measurement.quality import WARNINGS
from tongueseg.measurement.settings import Settings
from tongueseg.measurement.user_masks import checked_mask
from tongueseg.server.uploads import refuse_if_huge

SegmentOutput = Literal["json", "mask", "cutout", "overlay"]
MeasureOutput = Literal["json", "zones", "signs"]
Layers = dict[str, list[list[tuple[float, float]]]]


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
    layers: Layers | None = Field(default=None, description="outlines of zones, coating and signs")


def segment(segmenter: Segmenter, content: bytes, output: SegmentOutput, hints: bool) -> Response:
    """The answer of `/v1/segment`, for an encoded photo."""
    result = segmenter.segment(_photo(content, in_full=output in ("cutout", "overlay")))
    if output != "json":
        return _picture(result.to_png(output), result.found)
    return _json(Segmented(**result.to_dict(), hints=_hints(result) if hints else None))


def measure(
    segmenter: Segmenter,
    files: dict[str, bytes],
    output: MeasureOutput,
    with_layers: bool,
    settings: Settings,
) -> Response:
    """The answer of `/v1/measure`, for the form's files."""
    photo, confidence = _photo(files["photo"]), None
    if "mask" in files:
        with decoding.naming("the mask"):
            refuse_if_huge(files["mask"])
        result = Segmentation.of_mask(photo, checked_mask(photo, files["mask"]))
    else:
        result = segmenter.segment(photo)
        confidence = round(result.confidence, 4)
    if not result.found:
        if output != "json":
            raise HTTPException(422, f"there is no tongue to draw {output} on")
        return _json(Measured(found=False, confidence=confidence, measurements=None))
    analysis = Analysis.of(result, settings)
    if output != "json":
        draw = zones_picture if output == "zones" else signs_picture
        return _picture(encode_picture(draw(analysis)), True)
    answer = Measured(found=True, confidence=confidence, measurements=analysis.figures())
    answer.message = "; ".join(note for flag, note in WARNINGS.items() if analysis.flags[flag])
    answer.layers = layers_of(analysis) if with_layers else None
    return _json(answer)


def upright(content: bytes) -> Response:
    """The answer of `/v1/upright`."""
    return Response(encode_jpeg(_photo(content).pixels, 95), media_type="image/jpeg")


def layers_of(analysis: Analysis) -> Layers:
    """For the page to draw, in its own language."""
    layers = zone_layers(analysis) | sign_layers(analysis)
    return {
        name: [[*map(tuple, line.round(1).tolist())] for line in lines]
        for name, lines in layers.items()
    }


def _photo(content: bytes, in_full: bool = False) -> Photo:
    refuse_if_huge(content)
    return Photo(content, in_full)


def _hints(result: Segmentation) -> list[str]:
    try:
        flags = Analysis.of(result, Settings()).flags if result.found else {}
    except MeasureError:
        return ["too_small"]
    return [flag for flag, is_set in flags.items() if is_set]


def _json(answer: BaseModel) -> Response:
    return Response(answer.model_dump_json(), media_type="application/json")


def _picture(png: bytes, found: bool) -> Response:
    return Response(png, media_type="image/png", headers={"X-Tongue-Found": str(found).lower()})
