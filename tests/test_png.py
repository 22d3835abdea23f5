from io import BytesIO

import numpy as np
import pytest
from support import opened

from tongueseg.geometry import box_around
from tongueseg.png import encode_mask


@pytest.mark.parametrize("seed", range(20))
def test_pillow_reads_back_any_mask(seed):
    rng = np.random.default_rng(seed)
    mask = np.pad(rng.random(rng.integers(1, 30, 2)) > rng.random(), rng.integers(0, 3, (2, 2)))
    for box in (None, box_around(mask)):
        assert np.array_equal(opened(BytesIO(encode_mask(mask, box))), mask)
