"""Doing a request's work off the event loop, and turning its errors into refusals."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from fastapi import HTTPException, Response

from tongueseg.errors import ConflictError, TonguesegError


class Workers:
    """A fixed number of threads."""

    def __init__(self, count: int) -> None:
        self._pool = ThreadPoolExecutor(count)

    async def run(self, work: Callable[[], Response]) -> Response:
        """Raises `HTTPException` for any error that a user can act on."""
        try:
            return await asyncio.get_running_loop().run_in_executor(self._pool, work)
        except TonguesegError as error:
            raise HTTPException(
                409 if isinstance(error, ConflictError) else 422, str(error)
            ) from None
        except MemoryError:
            raise HTTPException(503, "there is not enough memory for this photo") from None
        except OSError as error:
            raise HTTPException(507, f"it could not be saved: {error.strerror}") from None
