"""The masks that a user gives `measure`."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from tongueseg._utils.files import digest_of
from tongueseg.datasets import layout
from tongueseg.datasets.matching import match_labels
from tongueseg.datasets.sample import Sample
from tongueseg.errors import DataError
from tongueseg.io.photo.finding import FoundFile
from tongueseg.labels.format_names import Format
from tongueseg.results.work import GivenLabel


class UserMasks:
    """Masks or labels for some of the photos. The others keep the outlines that they have."""

    def __init__(
        self, path: Path, inputs: Iterable[FoundFile], classes: Sequence[str], format: Format | None
    ) -> None:
        self._path = path = path.resolve()
        samples = {p.path: Sample(p.name, p.path, None) for p in inputs if self.is_photo(p)}
        self.photo_count = len(samples)
        self.labels = match_labels(path, list(samples.values()), classes, format)
        if not self.labels:
            raise DataError(f"{path} has no mask for any of the photos")
        self._digest = lru_cache(4)(lambda file: digest_of(file.read_bytes()))

    def is_photo(self, found: FoundFile) -> bool:
        """The masks may lie among the inputs."""
        path = found.path
        return not (path.is_relative_to(self._path) and _is_mask(path.relative_to(self._path)))

    def label_for(self, photo: Path) -> GivenLabel | None:
        """None if there is none for this photo."""
        if not (label := self.labels.get(photo)):
            return None
        try:
            return GivenLabel(label, f"{self._digest(label.source)} {sorted(label.chosen)}")
        except OSError:  # reading the label will fail too, and only this photo's row will say so
            return GivenLabel(label, "unreadable")


def _is_mask(name: Path) -> bool:
    return layout.has_mask_affix(name) or (
        name.suffix.lower() == ".png" and layout.is_among_labels(name)
    )
