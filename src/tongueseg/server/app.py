"""The routes."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, FastAPI, HTTPException, Query, Request, Response
from starlette.types import ASGIApp

from tongueseg import __version__
from tongueseg.inference.segmenter import Segmenter
from tongueseg.measurement import signs_model
from tongueseg.measurement.settings import parse_settings
from tongueseg.server import answers, limits
from tongueseg.server.guard import Guard
from tongueseg.server.uploads import read_files
from tongueseg.server.workers import Workers

PAGE = Path(__file__).parent / "page"
# Stated, since Windows' registry can call scripts plain text.
MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
REFUSALS = {
    401: "The token is missing or wrong.",
    413: f"Over {limits.UPLOAD_BYTES // 10**6} MB or {limits.PIXELS // 10**6} megapixels.",
    415: "The body is not a form.",
    422: "The photo or an option is unusable: `detail` says why.",
    503: f"{limits.QUEUE} requests are already under way.",
}


def create_app(
    segmenter: Segmenter, workers: int, token: str | None, signs: Path | None = None
) -> ASGIApp:
    """The API and the page. `workers` photos are computed at a time. `signs` is a signs model."""
    signs_model.signs_model(str(signs) if signs else None)  # a bad one stops it now
    return Guard(page_and_api(lambda: segmenter, Workers(workers), signs), token)


def page_and_api(
    segmenter: Callable[[], Segmenter],
    workers: Workers,
    signs: Path | None = None,
    folder: str | None = None,
    **more: Any,
) -> FastAPI:
    """Unguarded. `folder` names the one under review. `more` are `FastAPI`'s own arguments."""
    # FastAPI's own documentation pages load scripts from the internet.
    app = FastAPI(title="tongueseg", version=__version__, docs_url=None, redoc_url=None, **more)

    @app.post("/v1/segment", **_described(answers.Segmented, "photo"))
    async def segment(
        request: Request,
        output: answers.SegmentOutput = "json",
        hints: Annotated[bool, Query(description="Also judge the photo's quality.")] = False,
    ) -> Response:
        """Find the tongue. A photo without one is no error."""
        files = await read_files(request)
        return await workers.run(
            lambda: answers.segment(segmenter(), files["photo"], output, hints)
        )

    @app.post("/v1/measure", **_described(answers.Measured, "photo", "mask"))
    async def measure(
        request: Request,
        output: answers.MeasureOutput = "json",
        angle: float | None = None,
        mirrored: bool = False,
        zones: Annotated[str | None, Query(description="tip,root,side")] = None,
        pixels_per_mm: float | None = None,
        grey_card: Annotated[str | None, Query(description="x0,y0,x1,y1[,L]")] = None,
        chart: Annotated[str | None, Query(description="auto, or x,y of four corners")] = None,
        layers: Annotated[bool, Query(description="Also outline the zones and signs.")] = False,
    ) -> Response:
        """Measure the tongue, by the model's mask or by the one sent."""
        files = await read_files(request)
        options = angle, mirrored, zones, pixels_per_mm, grey_card, chart, signs
        return await workers.run(
            lambda: answers.measure(segmenter(), files, output, layers, parse_settings(*options))
        )

    @app.post("/v1/upright", include_in_schema=False)
    async def upright(request: Request) -> Response:
        """For the page: a photo that the browser cannot show, or would turn differently."""
        files = await read_files(request)
        return await workers.run(lambda: answers.upright(files["photo"]))

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok", "version": __version__} | ({"folder": folder} if folder else {})

    for path in PAGE.iterdir():
        if path.suffix in MEDIA_TYPES:
            route = "/" if path.name == "index.html" else f"/{path.name}"
            app.add_route(
                route, _serving(path, "review" if folder else "serve"), include_in_schema=False
            )
    return app


async def _refuse_unknown_options(request: Request) -> None:
    """Ignored, a misspelt option would give figures that look right."""
    known = [parameter.alias for parameter in request.scope["route"].dependant.query_params]
    for name in request.query_params:
        if name not in known:
            raise HTTPException(
                422, f"the option {name!r} is unknown: there are {', '.join(known)}"
            )
        if len(request.query_params.getlist(name)) > 1:
            raise HTTPException(422, f"the option {name!r} is given twice")


def _serving(path: Path, mode: str) -> Callable[[Request], Awaitable[Response]]:
    content = path.read_bytes().replace(
        b'<body data-mode="serve">', f'<body data-mode="{mode}">'.encode()
    )

    async def file(_: Request) -> Response:
        return Response(content, media_type=MEDIA_TYPES[path.suffix])

    return file


def _described(answer: type, *fields: str) -> dict[str, Any]:
    """A route's settings. It reads its form itself, so OpenAPI must be told of that."""
    files = {name: {"type": "string", "format": "binary"} for name in fields}
    form = {"schema": {"type": "object", "properties": files, "required": ["photo"]}}
    refusals = {status: {"description": cause} for status, cause in REFUSALS.items()}
    return {
        "dependencies": [Depends(_refuse_unknown_options)],
        "response_model": answer,
        "responses": {200: {"content": {"image/png": {}}}, **refusals},
        "openapi_extra": {
            "requestBody": {"required": True, "content": {"multipart/form-data": form}}
        },
    }
