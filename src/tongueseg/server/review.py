"""The review page's routes. A photo is asked for by its number, so no path comes from a client."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from functools import lru_cache, partial
from typing import Any, Literal

from fastapi import FastAPI, HTTPException, Request, Response
from pydantic import ValidationError
from starlette.types import ASGIApp

from tongueseg._utils.cores import default_workers
from tongueseg.errors import MeasureError, PhotoError
from tongueseg.io.jpeg import encode_jpeg
from tongueseg.io.photo import Photo
from tongueseg.io.photo.decoding import open_image
from tongueseg.measurement.pictures import thumbnail
from tongueseg.results import layout, retouching
from tongueseg.results.entry import Entry
from tongueseg.results.outline import Outline
from tongueseg.results.outputs import analysis_of
from tongueseg.results.reviewing import ReviewSession
from tongueseg.results.rows import card_of, measured_outcome, outcome
from tongueseg.server import answers
from tongueseg.server.app import page_and_api
from tongueseg.server.changes import Change
from tongueseg.server.guard import Guard
from tongueseg.server.uploads import read_body, read_files, refuse_if_huge
from tongueseg.server.workers import Workers

JSON, JPEG = "application/json", "image/jpeg"
THUMBNAIL_SIDE, THUMBNAILS_KEPT = 224, 2048
PATIENCE = 30  # seconds that a download waits for the table to follow


def create_review_app(session: ReviewSession) -> ASGIApp:
    """The page and the API, for loopback alone."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        session.close()  # now, since a signal to terminate skips the rest of the program

    # Apart, so that a screenful of thumbnails does not hold up the photo that is wanted.
    workers, background = Workers(default_workers() + 1), Workers(default_workers())
    name = session.folder.path.name.encode(errors="replace").decode() or "/"
    app = page_and_api(session.segmenter, workers, folder=name, lifespan=lifespan)

    def stored(number: int) -> Entry:
        try:
            return session.stored(number)
        except LookupError:
            raise HTTPException(404, "the folder has no such photo") from None

    @lru_cache(THUMBNAILS_KEPT)
    def thumbnail_of(number: int, _outline: int) -> bytes:
        entry = stored(number)
        result = (entry.outline or Outline()).on(Photo(session.content(entry)))
        return encode_jpeg(thumbnail(result, THUMBNAIL_SIDE))

    @app.get("/v1/photos")
    async def cards() -> Response:
        return await workers.run(lambda: Response(session.journal.cards(), 200, None, JSON))

    @app.post("/v1/photos")
    async def add(request: Request, name: str, captured: datetime | None = None) -> Response:
        content = (await read_files(request))["photo"]
        time = captured.isoformat() if captured else None

        def added() -> Response:
            refuse_if_huge(content)
            return _described(session, session.add(name, content, time))

        return await workers.run(added)

    @app.get("/v1/photos/{number}")
    async def photo(number: int, layers: bool = False) -> Response:
        stored(number)
        return await workers.run(partial(_described, session, number, layers))

    @app.post("/v1/photos/{number}")
    async def change(number: int, request: Request) -> Response:
        stored(number)
        try:
            asked = Change.model_validate_json(await read_body(request))
        except ValidationError as error:
            raise HTTPException(
                422, f"the change is malformed: {error.errors()[0]['msg']}"
            ) from None

        def changed() -> Response:
            entry = session.change(number, asked.revision, partial(asked.applied, session, number))
            return _described(session, number, entry=entry)

        return await workers.run(changed)

    @app.get("/v1/photos/{number}/picture")
    async def picture(number: int) -> Response:
        return await workers.run(lambda: _picture(session.content(stored(number))))

    @app.get("/v1/photos/{number}/thumbnail")
    async def small(number: int) -> Response:
        entry = stored(number)
        key = number, hash((entry.digest, entry.outline))
        return await background.run(lambda: Response(thumbnail_of(*key), 200, None, JPEG))

    @app.get("/v1/progress")
    async def progress() -> dict[str, Any]:
        return {"behind": session.is_behind, "trouble": session.trouble}

    @app.get("/v1/files/{which}")
    async def file(which: Literal["table", "methods"]) -> Response:
        for _ in range(10 * PATIENCE):
            await asyncio.sleep(0.1 * session.is_behind)
        if session.trouble or session.is_behind:
            raise HTTPException(422, session.trouble or "the table is still being written")
        name = layout.MEASUREMENTS_NAME if which == "table" else layout.METHODS_NAME
        if not session.folder.has(name):
            raise HTTPException(422, "these photos have not been measured: run `tongueseg measure`")
        return Response((session.folder.path / name).read_bytes(), media_type="text/plain")

    return Guard(app, None)


def _described(
    session: ReviewSession, number: int, layers: bool = False, entry: Entry | None = None
) -> Response:
    entry = entry or session.entry(number)
    outline, record = entry.outline or Outline(), entry.records.get(layout.Kind.MEASUREMENTS, {})
    described = card_of(entry) | {
        "number": number,
        "message": (measured_outcome(entry) or outcome(entry)).message,
        "size": None if entry.missing else entry.size,
        "box": outline.box,
        "lines": [line.tolist() for line in retouching.lines_of(outline)],
        "corrected": entry.correction is not None,
        "tongue_count": entry.prediction.tongue_count if entry.prediction else None,
        "angle": entry.angle,
        "figures": record.get("figures"),
    }
    if outline.box and not entry.missing and (layers or not record):
        try:
            analysis = analysis_of(outline.on(Photo(session.content(entry))), entry)
            described["figures"] = described["figures"] or analysis.figures()
            described["layers"] = answers.layers_of(analysis) if layers else None
        except (MeasureError, PhotoError) as error:
            described["message"] = str(error)
    return Response(json.dumps(described), media_type=JSON)


def _picture(content: bytes) -> Response:
    """Browsers turn and colour a JPEG as we do. They may show other formats otherwise."""
    image = open_image(content)
    if image.format in ("JPEG", "MPO") and image.mode == "RGB":
        return Response(content, media_type=JPEG)
    return Response(encode_jpeg(Photo(content).pixels, 95), media_type=JPEG)
