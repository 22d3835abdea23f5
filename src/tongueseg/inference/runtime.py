"""A model file's two networks, running on ONNX Runtime."""

import base64
import os
from pathlib import Path

import onnxruntime

from tongueseg._utils.cores import usable_cores
from tongueseg.errors import ModelError, SettingError
from tongueseg.geometry import Logits, Rgb
from tongueseg.inference.model_spec import (
    CLASSIFIER_KEY,
    INPUT_NAME,
    METADATA_KEY,
    MODEL_NAME,
    STANDALONE_KEY,
    ModelSpec,
)
from tongueseg.inference.regions import sigmoid

SHIPPED = "shipped"  # names the shipped model wherever a model's path is taken
WEIGHTS = Path(__file__).resolve().parents[1] / "weights"
SHIPPED_MODEL = WEIGHTS / "bghnet-lite.onnx"  # int8
SHIPPED_GPU_NETWORK = SHIPPED_MODEL.with_suffix(".gpu.onnx")  # float, without the classifier
PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
MAX_DEFAULT_THREADS = 4  # the network is too small to share among more

ModelPath = str | os.PathLike[str] | None

onnxruntime.disable_telemetry_events()  # in case the host program imported it first


class Model:
    """The segmentation network and the classifier. Several threads may call them at once."""

    def __init__(self, path: ModelPath, threads: int | None, device: str) -> None:
        if threads is not None and not (isinstance(threads, int) and threads >= 1):
            raise SettingError(f"threads must be at least 1, not {threads!r}")
        if device not in PROVIDERS:
            raise SettingError(f"device must be 'cpu' or 'cuda', not {device!r}")
        self.path = model_file(path)
        is_shipped = self.path == SHIPPED_MODEL
        file = SHIPPED_GPU_NETWORK if is_shipped and device == "cuda" else self.path
        self._segmentation = open_session(file, threads, PROVIDERS[device])
        self.spec, classifier = _metadata(self._segmentation, self.path)
        if classifier is None:
            shipped = open_session(SHIPPED_MODEL, 1, PROVIDERS["cpu"])
            lender, classifier = _metadata(shipped, SHIPPED_MODEL)
            self.spec = lender if is_shipped else self.spec.with_classifier_of(lender)
        assert classifier
        self.classifier_content = classifier
        self._classifier = open_session(classifier, threads, PROVIDERS["cpu"])

    def logits(self, pixels: Rgb) -> Logits:
        """Each pixel's logit of being tongue: float32 (H, W), from RGB uint8 (H, W, 3)."""
        logits: Logits = self._segmentation.run(None, {INPUT_NAME: pixels[None]})[0][0, 0]
        return logits

    def tongue_probability(self, crop: Rgb) -> float:
        """The classifier's probability that an RGB uint8 crop is centred on a tongue."""
        logit = self._classifier.run(None, {INPUT_NAME: crop[None]})[0]
        return float(sigmoid(logit).item())


def _metadata(session: onnxruntime.InferenceSession, path: Path) -> tuple[ModelSpec, bytes | None]:
    stored = session.get_modelmeta().custom_metadata_map
    if STANDALONE_KEY in stored:
        raise ModelError(f"{path} is a standalone graph, for apps: give the model it was made of")
    if METADATA_KEY not in stored:
        raise ModelError(f"{path} was not written by `tongueseg export`")
    classifier = stored.get(CLASSIFIER_KEY)
    return ModelSpec.from_json(stored[METADATA_KEY]), classifier and base64.b64decode(classifier)


def model_file(path: ModelPath) -> Path:
    """The `.onnx` file that a user means by a file, a training run's folder, "shipped" or None."""
    if not isinstance(path, str | os.PathLike | None):
        raise ModelError(f"a model is given by its path, not as {type(path).__name__}")
    file = Path(SHIPPED if path is None else path)
    if path is None or (file == Path(SHIPPED) and not (file / MODEL_NAME).exists()):
        return SHIPPED_MODEL
    if file.is_dir():
        file /= MODEL_NAME
    if file.suffix == ".safetensors":
        raise ModelError(f"{file} is a checkpoint: make a model of it with `tongueseg export`")
    if not file.is_file():
        raise ModelError(f"cannot load the model {file}: there is no such file")
    return file


def open_session(
    model: Path | bytes, threads: int | None, provider: str
) -> onnxruntime.InferenceSession:
    """Load an ONNX file or its content. Raises `ModelError` rather than use another provider."""
    inactive = ModelError(
        f"ONNX Runtime's {provider} is not active: it needs onnxruntime-gpu in place of "
        "onnxruntime, and an NVIDIA driver with CUDA and cuDNN"
    )
    if provider not in onnxruntime.get_available_providers():
        raise inactive
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or min(usable_cores(), MAX_DEFAULT_THREADS)
    # Two networks take turns, and one's idle threads would spin on the other's cores.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.log_severity_level = 3
    try:
        session = onnxruntime.InferenceSession(model, options, providers=[provider])
    except Exception as error:  # its exceptions share no other base
        name = f"the model {model}" if isinstance(model, Path) else "the model's classifier"
        raise ModelError(f"cannot load {name}: it is not a valid ONNX model") from error
    if provider not in session.get_providers():
        raise inactive
    return session
