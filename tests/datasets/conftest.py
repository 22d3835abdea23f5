import numpy as np
import pytest


@pytest.fixture
def four(tmp_path, put, drawing, truth):
    """A set of four photos and masks, of which one has a space in its name."""
    for number, name in enumerate(["p01", "p02", "舌 3", "p04"]):
        put(f"set/images/{name}.jpg", np.roll(drawing, 40 * number, axis=1)[::3, ::3])
        put(f"set/masks/{name}.png", np.roll(truth, 40 * number, axis=1)[::3, ::3])
    return tmp_path / "set"
