"""Reading a form's files within the limits, in memory alone."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager

from fastapi import HTTPException, Request
from python_multipart.exceptions import FormParserError
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from tongueseg.io.photo import decoding
from tongueseg.server import limits

HOW = "send multipart/form-data, with the file in a field called 'photo'"


class _InMemory(MultiPartParser):
    spool_max_size = limits.UPLOAD_BYTES + 1  # past this, Starlette would write a photo to disk


async def read_body(request: Request) -> bytes:
    """Within the limits."""
    _refuse_if_long(int(request.headers.get("content-length", 0)))
    async with _in_time():
        return b"".join([chunk async for chunk in _limited(request)])


async def _limited(request: Request) -> AsyncGenerator[bytes]:
    size = 0
    async for chunk in request.stream():
        _refuse_if_long(size := size + len(chunk))
        yield chunk


def _refuse_if_long(size: int) -> None:
    if size > limits.UPLOAD_BYTES:
        limit = limits.UPLOAD_BYTES // 10**6
        raise HTTPException(413, f"the upload is over the limit of {limit} MB")


@asynccontextmanager
async def _in_time() -> AsyncGenerator[None]:
    try:
        async with asyncio.timeout(limits.UPLOAD_SECONDS):
            yield
    except TimeoutError:
        raise HTTPException(408, f"the upload took over {limits.UPLOAD_SECONDS} seconds") from None
    except (MultiPartException, FormParserError, ClientDisconnect) as error:
        raise HTTPException(400, f"the form is malformed: {error}") from None


async def read_files(request: Request) -> dict[str, bytes]:
    """By field. One is called "photo"."""
    _refuse_if_long(int(request.headers.get("content-length", 0)))
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise HTTPException(415, HOW)
    async with _in_time():
        form = await _InMemory(
            request.headers, _limited(request), max_files=2, max_fields=8
        ).parse()
    fields = form.multi_items()
    files = {name: await part.read() for name, part in fields if isinstance(part, UploadFile)}
    await form.close()
    if "photo" not in files:
        raise HTTPException(422, f"there is no photo: {HOW}")
    if len(fields) > len(form):
        raise HTTPException(422, "a field is repeated: send one photo at a time")
    if stray := [name for name in form if name not in files or name not in ("photo", "mask")]:
        raise HTTPException(422, f"the field {stray[0]!r} is unknown: options go in the query")
    return files


def refuse_if_huge(content: bytes) -> None:
    """By its header, before it is decoded."""
    width, height = decoding.open_image(content).size
    if width * height > limits.PIXELS:
        limit = limits.PIXELS // 10**6
        raise HTTPException(
            413, f"the image is {width}x{height}, over the limit of {limit} megapixels"
        )
