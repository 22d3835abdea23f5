from pathlib import Path
from typing import Annotated

import typer

from tongueseg.cli.batch import ThreadsOption
from tongueseg.cli.options import Device, DeviceOption, ModelOption
from tongueseg.cli.terminal import say
from tongueseg.errors import needs_extra

SHORTEST_TOKEN = 8


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any but loopback needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None, typer.Option(envvar="TONGUESEG_TOKEN", help="A secret that clients must send.")
    ] = None,
    certificate: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A PEM file, for HTTPS.")
    ] = None,
    key: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="The certificate's key.")
    ] = None,
    model: ModelOption = None,
    threads: ThreadsOption = None,
    device: DeviceOption = Device.CPU,
) -> None:
    """Serve the HTTP API and the web page."""
    with needs_extra("server", "serving"):
        from tongueseg.server.app import create_app
        from tongueseg.server.guard import is_loopback
        from tongueseg.server.listening import listen
    from tongueseg.cores import default_workers
    from tongueseg.segmenter import Segmenter

    if token is None and not is_loopback(host):
        raise typer.BadParameter(
            f"listening on {host} needs a token: set TONGUESEG_TOKEN or give --token"
        )
    if token is not None and not (len(token) >= SHORTEST_TOKEN and token.isascii()):
        raise typer.BadParameter(f"a token has at least {SHORTEST_TOKEN} ASCII characters")
    if key and not certificate:
        raise typer.BadParameter("--key needs --certificate")

    def announce(address: str) -> None:
        say(f"Serving on {address}. Ctrl-C stops it.")
        if not certificate and not is_loopback(host):
            say("warning: without --certificate, photos cross the network unencrypted", err=True)

    segmenter = Segmenter(model, threads=1, device=device.value)
    app = create_app(segmenter, threads or default_workers(), token)
    listen(app, host, port, certificate, key, announce)
