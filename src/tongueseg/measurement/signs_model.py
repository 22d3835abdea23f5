"""The model file that grades cracks and tooth marks."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from tongueseg.errors import ModelError
from tongueseg.geometry import Matrix, Pixels, Rgb, outer_contours
from tongueseg.inference.model_spec import INPUT_NAME
from tongueseg.inference.regions import sigmoid
from tongueseg.inference.runtime import PROVIDERS, WEIGHTS, open_session
from tongueseg.measurement.upright import upright_crop, upright_matrix

SHIPPED_SIGNS = WEIGHTS / "signs.onnx"
METADATA_KEY = "tongueseg_signs"
FORMAT_VERSION = 1


class Reading(NamedTuple):
    """What the network makes of one tongue. The scores and maps are in the order of `SIGNS`."""

    scores: list[float]  # the expected grade: 0 is none, 1 light and 2 severe
    maps: Pixels  # float32 (sign, h, w): the probability of the sign in each cell of the crop
    crop: Rgb  # the upright tongue that it was shown
    mask: Pixels  # uint8, nonzero on the tongue in the crop
    matrix: Matrix  # (2, 3), from the pixels that it was given to the crop


class SignsModel:
    """Several threads may call it at once."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise ModelError(f"cannot load the signs model {path}: there is no such file")
        self._session = open_session(path, 1, PROVIDERS["cpu"])
        if not (stored := self._session.get_modelmeta().custom_metadata_map.get(METADATA_KEY)):
            raise ModelError(f"{path} was not written by `tongueseg train-signs`")
        metadata = json.loads(stored)
        if metadata["format_version"] > FORMAT_VERSION:
            raise ModelError(f"{path} was written by a newer tongueseg: upgrade to use it")
        self._size: int = metadata["size"]

    def read(self, pixels: Rgb, mask: Pixels, angle: float) -> Reading:
        """Of the tongue under a uint8 mask, which is turned by `angle` degrees from upright."""
        outline = np.vstack(outer_contours(mask))[:, 0]
        matrix = upright_matrix(outline, angle, self._size)
        crop, inside = upright_crop(pixels, mask, matrix, self._size)
        # The mean over the crop and its mirror image: a selfie gets the grade of a photo.
        plain, mirrored = (
            self._session.run(None, {INPUT_NAME: c[None]}) for c in (crop, cv2.flip(crop, 1))
        )
        grades = sigmoid((plain[0] + mirrored[0])[0] / 2)
        maps = (sigmoid(plain[1]) + sigmoid(mirrored[1][..., ::-1]))[0] / 2
        return Reading(grades.sum(axis=1).tolist(), maps, crop, inside, matrix)


def signs_model(path: str | None) -> SignsModel:
    """The model at `path`, or the shipped one. It is loaded again only if its file changes."""
    file = Path(path) if path else SHIPPED_SIGNS
    return _loaded(file, file.stat().st_mtime_ns if file.is_file() else None)


@lru_cache(4)
def _loaded(path: Path, _modified: int | None) -> SignsModel:
    return SignsModel(path)


def metadata_for(size: int, recipe: dict[str, Any]) -> dict[str, str]:
    """For a new model file."""
    described = {"format_version": FORMAT_VERSION, "size": size, "recipe": recipe}
    return {METADATA_KEY: json.dumps(described)}
