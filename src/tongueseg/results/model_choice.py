"""Which model a run uses, and when the user has asked for it to replace an outline."""

import threading
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tongueseg import __version__
from tongueseg._utils.files import digest_of
from tongueseg.errors import ModelError
from tongueseg.inference.runtime import SHIPPED, SHIPPED_MODEL, model_file
from tongueseg.inference.segmenter import Segmenter
from tongueseg.results.entry import Maker
from tongueseg.results.journal import Journal

SETTING = "model"  # in the journal: what the last runs were asked for

_segmenters: dict[ModelChoice, Segmenter] = {}
_loading = threading.Lock()


class ModelOptions(NamedTuple):
    """What the user asked for. None is "as the folder has it"."""

    model: str | None = None  # "shipped", or a path
    accurate: bool | None = None
    min_probability: float | None = None

    def absolute(self) -> ModelOptions:
        """With the model's path made absolute. Raises `ModelError` if there is no such model."""
        if self.model is None:
            return self
        file = model_file(self.model)
        return self._replace(model=SHIPPED if file == SHIPPED_MODEL else str(file.resolve()))

    def check(self, device: str) -> None:
        """Raises `ModelError` if the model that is named, or the device, cannot be used."""
        if self.model is not None or device != "cpu":
            Segmenter(self.model, 1, device)


@dataclass(frozen=True)
class ModelChoice:
    """The model that all of a run's photos share. It can be sent to another machine."""

    asked: ModelOptions
    model: str
    device: str
    maker: Maker

    @classmethod
    def of(cls, asked: ModelOptions, device: str, journal: Journal) -> ModelChoice:
        """The folder remembers the options, so that later photos are treated as the first were."""
        asked, stored = asked.absolute(), journal.setting(SETTING) or ModelOptions()
        both = zip(asked, stored, strict=True)
        options = ModelOptions(*(earlier if now is None else now for now, earlier in both))  # type: ignore[arg-type]
        journal.remember(SETTING, options)
        model, accurate = options.model or SHIPPED, bool(options.accurate)
        maker = Maker(
            __version__, _digest(model), model == SHIPPED, accurate, options.min_probability
        )
        return cls(asked, model, device, maker)

    def overrules(self, earlier: Maker) -> bool:
        """Whether the user asked for something else. A newer shipped model is not that."""
        asked, maker = self.asked, self.maker
        same_model = earlier.model == maker.model or (earlier.shipped and maker.shipped)
        return (
            (asked.model is not None and not same_model)
            or asked.accurate not in (None, earlier.accurate)
            or asked.min_probability not in (None, earlier.min_probability)
        )

    def segmenter(self) -> Segmenter:
        """One for each process."""
        with _loading:
            if self not in _segmenters:
                if not self.maker.model:
                    raise ModelError(
                        f"the results folder's model, {self.model}, is gone: give --model with "
                        'its new place, or "shipped"'
                    )
                if (__version__, _digest(self.model)) != self.maker[:2]:
                    raise ModelError("a worker has another model or release of tongueseg")
                _segmenters.clear()
                _segmenters[self] = Segmenter(
                    self.model, 1, self.device, self.maker.accurate, self.maker.min_probability
                )
            return _segmenters[self]


def _digest(model: str) -> str:
    file = SHIPPED_MODEL if model == SHIPPED else Path(model)
    return digest_of(file.read_bytes()) if file.is_file() else ""
