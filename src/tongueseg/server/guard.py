"""Who may ask, and how many at once. All is decided before any of an upload is read."""

import ipaddress
import re
from secrets import compare_digest

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tongueseg.server import limits

HOST = re.compile(r"(?:\[([^]]+)]|([^:]+))(?::\d+)?")
ALWAYS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'; base-uri 'none'",
    ),
]


def is_loopback(host: str) -> bool:
    """Whether a name or address means this machine alone."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    """ASGI middleware that checks the host, the origin, the token and the queue's length."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token, self._busy = app, token, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *ALWAYS]
            await send(message)

        is_work = scope["path"].startswith("/v1/")
        if refusal := self._refusal(Headers(scope=scope), is_work):
            return await refusal(scope, receive, send_marked)
        self._busy += is_work
        try:
            await self._app(scope, receive, send_marked)
        finally:
            self._busy -= is_work

    def _refusal(self, headers: Headers, is_work: bool) -> Response | None:
        host = headers.get("host", "")
        named = HOST.fullmatch(host)
        # Another site can point its own name at this machine, but it cannot know the token.
        if not named or not (self._token or is_loopback(named[1] or named[2])):
            return _error(400, "the Host header is not this machine's: use 127.0.0.1 or localhost")
        if headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
            return _error(403, "requests from another site's page are refused")
        if not is_work:
            return None
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if self._token and not (
            scheme.lower() == "bearer" and compare_digest(given.encode(), self._token.encode())
        ):
            wanted = {"WWW-Authenticate": "Bearer"}
            return _error(401, "send the token as 'Authorization: Bearer TOKEN'", wanted)
        if self._busy >= limits.QUEUE:
            return _error(503, "the service is busy: try again", {"Retry-After": "1"})
        return None


def _error(status: int, cause: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": cause}, status, headers)
