import re
import subprocess
from contextlib import contextmanager

import pytest
from support import command


@contextmanager
def _serving(*options, first="", name="serve"):
    """It ends by a kill."""
    pytest.importorskip("fastapi", reason="needs the server extra")
    arguments = command(name, "--port", 0, *options, first=first)
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http\S+\d", process.stdout.readline())[0]
        finally:
            process.kill()


@pytest.fixture(scope="session")
def serving():
    """Starts a real server, and gives its address."""
    return _serving


@pytest.fixture(scope="session")
def address():
    with _serving() as address:
        yield address
