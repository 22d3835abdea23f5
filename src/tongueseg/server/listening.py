"""Running the app under uvicorn, which logs no request."""

import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from tongueseg.errors import TonguesegError


def listen(
    app: ASGIApp,
    host: str,
    port: int,
    certificate: Path | None,
    key: Path | None,
    announce: Callable[[str], None],
) -> None:
    """Serve until interrupted."""
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=5,
        ssl_certfile=certificate,
        ssl_keyfile=key,
    )
    six = ":" in host
    try:
        config.load()
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if six else socket.AF_INET
        )
    except OSError as error:
        raise TonguesegError(f"cannot serve on {host}, port {port}: {error}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    scheme, shown = "https" if certificate else "http", f"[{host}]" if six else host
    announce(f"{scheme}://{shown}:{listener.getsockname()[1]}")
    with suppress(KeyboardInterrupt):  # which is how it is meant to end
        uvicorn.Server(config).run([listener])
