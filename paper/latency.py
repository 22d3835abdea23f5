"""Each network's latency on ONNX Runtime, all in one run."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.timing import interleaved_medians
from paper.experiment import COST_SIZE
from paper.rows import PROTOCOLS, Row, recipe_for
from tongueseg.inference.runtime import Model
from tongueseg.nn import build
from tongueseg.training.export.graphs import packed, to_onnx

THREADS = 2


def measure_latencies(networks):
    """Milliseconds by network. Untrained weights take as long as trained ones."""
    pixels = np.random.default_rng(0).integers(0, 256, (COST_SIZE, COST_SIZE, 3), np.uint8)
    calls = {}
    with TemporaryDirectory() as folder:
        for name in networks:
            path = Path(folder, f"{name}.onnx")
            spec = recipe_for(Row(name, name, {}), PROTOCOLS["paper"]).model_spec
            path.write_bytes(packed(to_onnx(build(name)), None, spec))
            calls[name] = partial(Model(path, THREADS, "cpu").logits, pixels)
    return {name: round(ms, 1) for name, ms in interleaved_medians(calls, 3, burst=2).items()}
