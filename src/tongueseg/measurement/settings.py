"""What a user may decide about measuring. Needs no numerical library."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from numbers import Real
from pathlib import Path
from typing import Any

from tongueseg._utils.files import digest_of
from tongueseg.errors import MeasureError


@dataclass(frozen=True)
class Zones:
    """`tip` and `root` are shares of the tongue's length; `side` is one of each row's width."""

    tip: float = 0.2
    root: float = 0.25
    side: float = 0.2

    def __post_init__(self) -> None:
        if not (
            self.tip > 0 and self.root > 0 and self.tip + self.root < 1 and 0 < self.side < 0.5
        ):
            raise MeasureError(
                "zones must be above 0, with tip and root under 1 together and side under 0.5"
            )


@dataclass(frozen=True)
class GreyCard:
    """A neutral area x0, y0, x1, y1. With its CIELAB `lightness`, exposure is corrected too."""

    box: Sequence[float]
    lightness: float | None = None

    def __post_init__(self) -> None:
        _require_numbers(self.box, 4, "a grey card is x0, y0, x1, y1")
        if self.lightness is not None and not 0 < self.lightness <= 100:
            raise MeasureError("a grey card's lightness is from 0 to 100")


@dataclass(frozen=True)
class ColourChart:
    """A ColorChecker, by x and y of its corner patches: brown, bluish green, black, white.

    Without `corners`, it is looked for in each photo.
    """

    corners: Sequence[float] | None = None

    def __post_init__(self) -> None:
        if self.corners is not None:
            _require_numbers(self.corners, 8, "a chart is x and y of four corner patches")


@dataclass(frozen=True)
class Settings:
    """All that decides a photo's figures, besides its pixels and its outline."""

    angle: float | None = None
    mirrored: bool = False
    zones: Zones = Zones()
    pixels_per_mm: float | None = None
    reference: GreyCard | ColourChart | None = None
    signs_model: str | None = field(default=None, repr=False)  # journals 1 and 2 hash the repr

    def __post_init__(self) -> None:
        if self.angle is not None and not _is_number(self.angle):
            raise MeasureError("the angle must be a number")
        scale = self.pixels_per_mm
        if scale is not None and not (_is_number(scale) and 1e-3 < scale < 1e6):
            raise MeasureError("pixels per millimetre must be from 0.001 to 1,000,000")
        if not isinstance(self.zones, Zones):
            raise MeasureError(f"zones must be a tongueseg.Zones, not {self.zones!r}")
        if not isinstance(self.reference, GreyCard | ColourChart | None):
            raise MeasureError("the reference must be a tongueseg.GreyCard or ColourChart")

    def to_json(self) -> dict[str, Any]:
        """As a results folder stores them."""
        stored: dict[str, Any] = json.loads(json.dumps(asdict(self)))  # tuples become lists
        if path := stored.pop("signs_model"):
            stored["signs_model"] = [path, _digest(path)]
        return stored

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Settings:
        """The reverse of `to_json`."""
        if reference := stored["reference"]:
            reference = (GreyCard if "box" in reference else ColourChart)(**reference)
        zones, scale = Zones(**stored["zones"]), stored["pixels_per_mm"]
        path, digest = stored.get("signs_model", (None, None))
        if path and _digest(path) != digest:
            raise MeasureError(
                f"the signs model {path} has changed or is gone: run `measure` again"
            )
        return cls(stored["angle"], stored["mirrored"], zones, scale, reference, path)


def _digest(path: str) -> str:
    file = Path(path)
    return _digest_as_of(file, file.stat().st_mtime_ns) if file.is_file() else ""


@lru_cache(4)
def _digest_as_of(file: Path, _modified: int) -> str:
    return digest_of(file.read_bytes())


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _require_numbers(values: Sequence[float], count: int, rule: str) -> None:
    if len(values) != count or not all(map(_is_number, values)):
        raise MeasureError(f"{rule}: {count} numbers")


def parse_settings(
    angle: float | None,
    mirrored: bool,
    zones: str | None,
    pixels_per_mm: float | None,
    grey_card: str | None,
    chart: str | None,
    signs_model: Path | None = None,
) -> Settings:
    """From a command line or a query, where lists are numbers with commas between."""
    if grey_card and chart:
        raise MeasureError("give a grey card or a chart, not both")
    reference: GreyCard | ColourChart | None = None
    if chart:
        reference = ColourChart(None if chart.lower() == "auto" else _numbers(chart))
    if card := _numbers(grey_card):
        reference = GreyCard(card[:4], card[4]) if len(card) == 5 else GreyCard(card)
    if shares := _numbers(zones):
        _require_numbers(shares, 3, "zones are tip, root, side")
    model = str(signs_model.resolve()) if signs_model else None
    return Settings(angle, mirrored, Zones(*shares), pixels_per_mm, reference, model)


def _numbers(text: str | None) -> tuple[float, ...]:
    try:
        return tuple(map(float, text.split(","))) if text else ()
    except ValueError:
        raise MeasureError(f"{text!r} is not numbers with commas between") from None
