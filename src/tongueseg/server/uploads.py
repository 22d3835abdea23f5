"""Reading a form's files within the limits, in memory alone."""

import asyncio
from collections.abc import AsyncGenerator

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


async def read_files(request: Request) -> dict[str, bytes]:
    """By field. One is called "photo"."""
    too_large = HTTPException(
        413, f"the upload is over the limit of {limits.UPLOAD_BYTES // 10**6} MB"
    )
    if int(request.headers.get("content-length", 0)) > limits.UPLOAD_BYTES:
        raise too_large
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise HTTPException(415, HOW)

    async def limited() -> AsyncGenerator[bytes, None]:
        size = 0
        async for chunk in request.stream():
            if (size := size + len(chunk)) > limits.UPLOAD_BYTES:
                raise too_large
            yield chunk

    try:
        async with asyncio.timeout(limits.UPLOAD_SECONDS):
            form = await _InMemory(request.headers, limited(), max_files=2, max_fields=8).parse()
    except TimeoutError:
        raise HTTPException(408, f"the upload took over {limits.UPLOAD_SECONDS} seconds") from None
    except (MultiPartException, FormParserError, ClientDisconnect) as error:
        raise HTTPException(400, f"the form is malformed: {error}") from None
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
