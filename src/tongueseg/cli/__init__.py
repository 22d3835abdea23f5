"""The `tongueseg` command. Each subcommand imports what it needs only when it runs."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module

import click

from tongueseg import __version__
from tongueseg.cli.terminal import say
from tongueseg.errors import SettingError, TonguesegError

COMMANDS = (
    "segment",
    "measure",
    "review",
    "serve",
    "video",
    "check",
    "convert",
    "evaluate",
    "train",
    "train-signs",
    "export",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(import_module(f"{__name__}.{name}"), name)
        return command


@click.group(cls=_Commands, context_settings={"max_content_width": 100, "show_default": True})
@click.version_option(__version__, message="tongueseg %(version)s")
def app() -> None:
    """Find the tongue in photographs, offline. It measures; it never diagnoses."""


def main() -> None:
    """The entry point. It exits with 1 if something failed, and with 2 for wrong usage."""
    # Searching the libraries' objects for garbage, as they load and again at exit, would take
    # longer than a photo does.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin as they start
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for names that the terminal lacks
    try:
        app(prog_name="tongueseg")
    except (TonguesegError, OSError) as error:
        for fault in error.args if isinstance(error, TonguesegError) else [error]:
            say(f"error: {fault}", err=True)
        sys.exit(2 if isinstance(error, SettingError) else 1)
