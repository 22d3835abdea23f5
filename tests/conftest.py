import os
from pathlib import Path

import pytest
from PIL import Image

from examples.draw import draw

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the workers and their children share the cores


SHARED = Path(os.environ.get("TONGUESEG_TEST_DATA", Path(__file__).parents[2] / "shared"))


def _shared(name):
    if not (SHARED / name).is_dir():
        pytest.skip(f"needs real files: set TONGUESEG_TEST_DATA to a folder that holds {name}/")
    return SHARED / name


@pytest.fixture(scope="session")
def data():
    return _shared("data")


@pytest.fixture(scope="session")
def cases():
    return _shared("cases")


@pytest.fixture(scope="session")
def formats():
    return _shared("formats")


@pytest.fixture(scope="session")
def _drawn():
    arrays = draw()
    for array in arrays:
        array.flags.writeable = False
    return arrays


@pytest.fixture(scope="session")
def drawing(_drawn):
    return _drawn[0]


@pytest.fixture(scope="session")
def truth(_drawn):
    return _drawn[1]


@pytest.fixture
def put(tmp_path, drawing):
    """Saves pixels, by default the drawing's, under the test's folder."""

    def save(name, pixels=drawing, **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".png":
            options.setdefault("compress_level", 1)
        Image.fromarray(pixels).save(path, **options)
        return path

    return save
