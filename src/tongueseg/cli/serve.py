from pathlib import Path

import click

from tongueseg.cli import options
from tongueseg.cli.terminal import say
from tongueseg.errors import needs_extra

SHORTEST_TOKEN = 8


@click.command()
@options.port
@click.option("--host", default="127.0.0.1", help="Any address but loopback needs a token.")
@click.option("--token", envvar="TONGUESEG_TOKEN", help="A secret that clients must send.")
@click.option("--certificate", type=options.FILE, help="A PEM file, for HTTPS.")
@click.option("--key", type=options.FILE, help="The certificate's key.")
@options.model
@options.accurate
@options.min_probability
@options.signs_model
@options.threads
@options.device
def serve(
    port: int,
    host: str,
    token: str | None,
    certificate: Path | None,
    key: Path | None,
    model: str | None,
    accurate: bool,
    min_probability: float | None,
    signs_model: Path | None,
    threads: int | None,
    device: str,
) -> None:
    """Serve the HTTP API and the web page."""
    with needs_extra("server", "serving"):
        from tongueseg.server.app import create_app
        from tongueseg.server.guard import is_loopback
        from tongueseg.server.listening import listen
    from tongueseg._utils.cores import default_workers
    from tongueseg.inference.segmenter import Segmenter

    if token is None and not is_loopback(host):
        raise click.UsageError(
            f"listening on {host} needs a token: set TONGUESEG_TOKEN or give --token"
        )
    if token is not None and not (len(token) >= SHORTEST_TOKEN and token.isascii()):
        raise click.UsageError(f"a token has at least {SHORTEST_TOKEN} ASCII characters")
    if key and not certificate:
        raise click.UsageError("--key needs --certificate")

    def announce(address: str) -> None:
        say(f"Serving on {address}. Ctrl-C stops it.")
        if not certificate and not is_loopback(host):
            say("warning: without --certificate, photos cross the network unencrypted", err=True)

    segmenter = Segmenter(model, 1, device, accurate, min_probability)
    app = create_app(segmenter, threads or default_workers(), token, signs_model)
    listen(app, host, port, certificate, key, announce)
