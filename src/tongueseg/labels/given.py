"""The masks that a user gives `measure`."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from tongueseg.batch.journal import digest_of
from tongueseg.errors import DataError
from tongueseg.labels import layout
from tongueseg.labels.annotation import Annotation
from tongueseg.labels.answers import find_answers
from tongueseg.labels.format_names import Format
from tongueseg.labels.sample import Sample
from tongueseg.photo.finding import Found


class GivenMasks:
    def __init__(
        self, path: Path, photos: Iterable[Found], classes: Sequence[str], format: Format | None
    ) -> None:
        self._path = path = path.resolve()
        # Masks may lie among the photos.
        self._photos = [
            photo
            for photo in photos
            if not (photo.path.is_relative_to(path) and _is_mask(photo.path.relative_to(path)))
        ]
        samples = {photo.path: Sample(photo.name, photo.path, None) for photo in self._photos}
        self._answers = find_answers(path, list(samples.values()), classes, format)
        if not self._answers:
            raise DataError(f"{path} has no mask for any of the photos")
        self._digest = lru_cache(4)(lambda file: digest_of(file.read_bytes()))

    def photos(self) -> Iterator[Found]:
        return iter(self._photos)

    def label_for(self, photo: Path) -> tuple[Annotation, str] | str:
        """With a stamp that changes when the label does; or why there is none."""
        if not (label := self._answers.get(photo)):
            return f"there is no mask for it in {self._path}"
        try:
            return label, f"{self._digest(label.source)} {sorted(label.chosen)}"
        except OSError as error:
            return f"cannot read {label.source}: {error.strerror}"


def _is_mask(name: Path) -> bool:
    return layout.has_mask_affix(name) or (
        name.suffix.lower() == ".png" and layout.is_among_labels(name)
    )
