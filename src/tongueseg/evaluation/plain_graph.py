"""An ONNX file from elsewhere, scored as it answers: with no search, classifier or clean-up."""

from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from tongueseg.errors import ModelError
from tongueseg.geometry import Mask
from tongueseg.inference.model_spec import INPUT_NAME
from tongueseg.io.photo import Photo

CONTRACT = (
    f"one input, `{INPUT_NAME}`, uint8 RGB (1, H, W, 3), and an output `logits`, (1, 1, H, W)"
)


class PlainGraph:
    """A graph with our models' input and output but not their metadata, or a standalone graph."""

    def __init__(self, session: onnxruntime.InferenceSession, path: Path) -> None:
        self._session, self._path = session, path
        inputs, outputs = session.get_inputs(), [output.name for output in session.get_outputs()]
        found = [(given.name, given.type, len(given.shape)) for given in inputs]
        if found != [(INPUT_NAME, "tensor(uint8)", 4)] or not {"logits", "mask"} & {*outputs}:
            described = ", ".join(f"{given.name}: {given.type} {given.shape}" for given in inputs)
            raise ModelError(
                f"{path} takes {described} and gives {', '.join(outputs)}, but must have {CONTRACT}"
            )
        self._output = "logits" if "logits" in outputs else "mask"
        self._fixed_sides = [n if isinstance(n, int) else None for n in inputs[0].shape[2:0:-1]]

    def __call__(self, photo: Photo) -> Mask:
        """The photo goes in at its own size, unless the graph fixes one."""
        size = photo.frame.size
        width, height = (fixed or own for fixed, own in zip(self._fixed_sides, size, strict=True))
        pixels, _ = photo.view(photo.frame, (width, height))
        try:
            (answer,) = self._session.run([self._output], {INPUT_NAME: pixels[None]})
        except Exception as error:  # its exceptions share no other base
            raise ModelError(f"{self._path} fails on a {width}x{height} photo: {error}") from error
        if self._output == "mask" and answer.ndim == 2:
            answer = (answer > 0)[None, None] - 0.5
        if answer.ndim != 4 or answer.shape[:2] != (1, 1):
            raise ModelError(f"{self._path} gives {answer.shape}, but must have {CONTRACT}")
        return np.asarray(cv2.resize(answer[0, 0].astype(np.float32), size) > 0)
