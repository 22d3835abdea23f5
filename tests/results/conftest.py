import json
from types import SimpleNamespace

import numpy as np
import pytest
from support import column, run


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def study(tmp_path, out, put, drawing):
    """Two photos in `in/`, and the commands on them."""
    put("in/a.jpg")
    put("in/b.jpg", np.roll(drawing, 60, axis=1))

    def command(name):
        def call(*options, code=0):
            done = run(name, tmp_path / "in", "-o", out, *options)
            assert done.code == code, done.out + done.err
            return done

        return call

    def draw(name, x0, y0, x1, y1):
        """Replace the outline in a LabelMe file by a rectangle."""
        path = out / f"labelme/{name}.json"
        content = json.loads(path.read_text())
        points = [[x0, y0], [x1 - 1, y0], [x1 - 1, y1 - 1], [x0, y1 - 1]]
        content["shapes"] = [{"label": "tongue", "points": points, "shape_type": "polygon"}]
        path.write_text(json.dumps(content, indent=2))
        return path

    return SimpleNamespace(
        photos=tmp_path / "in",
        segment=command("segment"),
        measure=command("measure"),
        draw=draw,
        measured=lambda name: column(out, name, "measurements.csv"),
    )
