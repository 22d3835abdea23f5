from pathlib import Path

import click

from tongueseg.cli import options
from tongueseg.cli.terminal import say
from tongueseg.errors import needs_extra


@click.command()
@click.argument("folder", type=options.NEW_FOLDER)
@options.port
def review(folder: Path, port: int) -> None:
    """Check and correct a results folder's outlines in the browser.

    A new FOLDER collects the photos that are dropped or captured on the page.
    """
    with needs_extra("server", "reviewing"):
        from tongueseg.server.listening import listen
        from tongueseg.server.review import create_review_app
    from tongueseg.results.reviewing import open_for_review

    def announce(address: str) -> None:
        say(f"Reviewing on {address}. Each change is saved at once. Ctrl-C stops it.")

    with open_for_review(folder) as session:
        listen(create_review_app(session), "127.0.0.1", port, None, None, announce)
