"""The routes."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, FastAPI, HTTPException, Query, Request, Response
from starlette.types import ASGIApp

from tongueseg import __version__
from tongueseg.errors import TonguesegError
from tongueseg.inference.segmenter import Segmenter
from tongueseg.measurement.settings import parse_settings
from tongueseg.server import answers, limits
from tongueseg.server.guard import Guard
from tongueseg.server.uploads import read_files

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


def create_app(segmenter: Segmenter, workers: int, token: str | None) -> ASGIApp:
    """The API and the page. `workers` photos are computed at a time."""
    # FastAPI's own documentation pages load scripts from the internet.
    app = FastAPI(title="tongueseg", version=__version__, docs_url=None, redoc_url=None)
    pool = ThreadPoolExecutor(workers)

    async def computed(work: Callable[[], Response]) -> Response:
        return await asyncio.get_running_loop().run_in_executor(pool, _explained, work)

    @app.post("/v1/segment", **_described(answers.Segmented, "photo"))
    async def segment(
        request: Request,
        output: answers.SegmentOutput = "json",
        hints: Annotated[bool, Query(description="Also judge the photo's quality.")] = False,
    ) -> Response:
        """Find the tongue. A photo without one is no error."""
        files = await read_files(request)
        return await computed(partial(answers.segment, segmenter, files["photo"], output, hints))

    @app.post("/v1/measure", **_described(answers.Measured, "photo", "mask"))
    async def measure(
        request: Request,
        output: answers.MeasureOutput = "json",
        angle: float | None = None,
        mirrored: bool = False,
        zones: Annotated[str | None, Query(description="tip,root,side")] = None,
        pixels_per_mm: float | None = None,
        grey_card: Annotated[str | None, Query(description="x0,y0,x1,y1[,L]")] = None,
        chart: Annotated[str | None, Query(description="x,y of four corner patches")] = None,
    ) -> Response:
        """Measure the tongue, by the model's mask or by the one sent."""
        files = await read_files(request)
        options = angle, mirrored, zones, pixels_per_mm, grey_card, chart
        return await computed(
            lambda: answers.measure(segmenter, files, output, parse_settings(*options))
        )

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok", "version": __version__}

    for path in PAGE.iterdir():
        if path.suffix in MEDIA_TYPES:
            route = "/" if path.name == "index.html" else f"/{path.name}"
            app.add_route(route, _serving(path), include_in_schema=False)
    return Guard(app, token)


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


def _explained(work: Callable[[], Response]) -> Response:
    try:
        return work()
    except TonguesegError as error:
        raise HTTPException(422, str(error)) from None
    except MemoryError:
        raise HTTPException(503, "there is not enough memory for this photo") from None


def _serving(path: Path) -> Callable[[Request], Awaitable[Response]]:
    content = path.read_bytes()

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
