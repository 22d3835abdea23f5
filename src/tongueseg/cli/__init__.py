"""The `tongueseg` command. Each subcommand imports what it needs only when it runs."""

import io
import sys
from typing import Annotated

import typer

from tongueseg import __version__
from tongueseg.cli import check, convert, evaluate, export, measure, segment, serve, train, video
from tongueseg.cli.terminal import say
from tongueseg.errors import TonguesegError

app = typer.Typer(
    help="Find the tongue in photographs, offline. It measures; it never diagnoses.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    segment.segment,
    measure.measure,
    serve.serve,
    video.video,
    check.check,
    convert.convert,
    evaluate.evaluate,
    train.train,
    export.export,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"tongueseg {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for names that the terminal lacks
    try:
        app()
    except (TonguesegError, OSError) as error:
        for fault in error.args if isinstance(error, TonguesegError) else [error]:
            say(f"error: {fault}", err=True)
        sys.exit(1)
