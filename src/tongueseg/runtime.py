"""An exported model, running on ONNX Runtime."""

import os
from pathlib import Path

import numpy as np
import onnxruntime

from tongueseg.cores import usable_cores
from tongueseg.errors import ModelError
from tongueseg.geometry import Logits, Pixels, frame_of, resample
from tongueseg.model_spec import INPUT_NAME, METADATA_KEY, MODEL_NAME, ModelSpec

SHIPPED_MODEL = Path(__file__).parent / "weights" / "bghnet-lite.onnx"
PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
MOST_USEFUL_THREADS = 4  # the network is too small to share among more
SCALES = (0.875, 1, 1.25)  # of an accurate model's looks

onnxruntime.disable_telemetry_events()  # in case the host program imported it first


class Model:
    """Maps uint8 RGB (H, W, 3) to logits (H, W). Several threads may call it at once."""

    def __init__(
        self, path: str | os.PathLike[str] | None, threads: int | None, device: str
    ) -> None:
        if threads is not None and threads < 1:
            raise ValueError(f"threads must be at least 1, not {threads}")
        if device not in PROVIDERS:
            raise ValueError(f"device must be 'cpu' or 'cuda', not {device!r}")
        self.path = model_file(path)
        self._session = open_session(self.path, threads, PROVIDERS[device])
        described = self._session.get_modelmeta().custom_metadata_map.get(METADATA_KEY)
        if described is None:
            raise ModelError(f"{self.path} was not written by `tongueseg export`")
        self.spec = ModelSpec.from_json(described)

    def __call__(self, pixels: Pixels) -> Logits:
        logits: Logits = self._session.run(None, {INPUT_NAME: pixels[None]})[0][0, 0]
        return logits


class AccurateModel(Model):
    """The mean of its answers to a view and its mirror image, at several scales."""

    def __call__(self, pixels: Pixels) -> Logits:
        width, height = size = frame_of(pixels).size
        answers = []
        for scale in SCALES:
            scaled = resample(pixels, (round(width * scale), round(height * scale)))
            both = super().__call__(scaled) + super().__call__(scaled[:, ::-1].copy())[:, ::-1]
            answers.append(resample(both / 2, size))
        mean: Logits = np.mean(answers, axis=0)
        return mean


def model_file(path: str | os.PathLike[str] | None) -> Path:
    file = SHIPPED_MODEL if path is None else Path(path)
    if file.is_dir():
        file /= MODEL_NAME
    if file.suffix == ".safetensors":
        raise ModelError(f"{file} is a checkpoint: make a model of it with `tongueseg export`")
    if not file.is_file():
        raise ModelError(f"cannot load the model {file}: there is no such file")
    return file


def open_session(path: Path, threads: int | None, provider: str) -> onnxruntime.InferenceSession:
    inactive = ModelError(
        f"ONNX Runtime's {provider} is not active: it needs onnxruntime-gpu in place of "
        "onnxruntime, and an NVIDIA driver with CUDA and cuDNN"
    )
    if provider not in onnxruntime.get_available_providers():
        raise inactive
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or min(usable_cores(), MOST_USEFUL_THREADS)
    options.log_severity_level = 3
    try:
        session = onnxruntime.InferenceSession(path, options, providers=[provider])
    except Exception as error:  # its exceptions share no other base
        raise ModelError(f"cannot load the model {path}: it is not a valid ONNX model") from error
    if provider not in session.get_providers():
        raise inactive
    return session
