"""Finding the photo that a label is for."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePath, PureWindowsPath
from urllib.parse import unquote

from tongueseg.datasets.layout import MASK_AFFIX, places, split_named, split_of
from tongueseg.io.photo.formats import SUFFIXES
from tongueseg.labels.annotation import Annotation
from tongueseg.labels.classes import folded

UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}(-|__)")  # Label Studio's
LABEL_SUFFIX = ".label"  # stands in for a label file's own
MAX_NAMESAKES = 20
Key = tuple[str, ...]


class PhotoIndex:
    """Photos by every ending of their path, so that no lookup has to scan them."""

    def __init__(self, photos: Iterable[tuple[PurePath, Path]]) -> None:
        """Each photo by its path within its set, and by the path to open."""
        self._by_ending: dict[Key, list[Path]] = defaultdict(list)
        self._by_whole: dict[Key, list[Path]] = defaultdict(list)
        self._by_hint: dict[Key, list[Path]] = defaultdict(list)
        self._in_folder: dict[Key, list[Path]] = defaultdict(list)
        self._by_place: dict[str, Path] = {}
        for name, path in photos:
            self.add(name, path)

    def add(self, name: PurePath, path: Path) -> None:
        """One more photo."""
        self._by_place[os.path.abspath(path)] = path  # noqa: PTH100
        folders, stem = places(name.parent.parts), stem_of(name.name)
        self._by_whole[(*folders, stem)].append(path)
        self._in_folder[tuple(folders)].append(path)
        for start in range(len(folders) + 1):
            self._by_ending[(*folders[start:], stem)].append(path)
        self._by_hint["split", split_of(name.parent.parts), stem].append(path)
        self._by_hint["letters", _letters(stem)].append(path)
        if number := re.search(r"\d+$", stem):
            self._by_hint["number", number[0].lstrip("0")].append(path)

    def named(self, file: PurePath, split: str = "") -> list[Path]:
        """The photos that fit a label's or photo's path best. More than one is ambiguous."""
        for matches in self._matches(places(file.parent.parts), file.name, split):
            if matches := list(dict.fromkeys(matches[: MAX_NAMESAKES + 1])):
                exact = [path for path in matches if path.stem == file.stem]
                exact = [path for path in exact if path.name == file.name] or exact
                return exact if len(exact) == 1 and len(matches) <= MAX_NAMESAKES else matches
        return []

    def partners(self, label: Annotation, place: PurePath, direct: bool = True) -> list[Path]:
        """`place` is its file's path within its set. If `direct`, it may name a photo outside."""
        namesakes = [] if label.is_one_of_many else self.named(place.with_suffix(LABEL_SUFFIX))
        # People rename a photo along with its label, and the name inside goes stale.
        if len(namesakes) == 1 and namesakes[0].parent == label.source.parent:
            return namesakes
        if label.photo:
            embedded = [label.source] if label.holds_photo else []
            return self._stated(label, place, direct) or namesakes or embedded
        if label.photo_id:
            by_number = self._by_hint.get(("number", label.photo_id.lstrip("0")), [])
            return self.named(PurePath(label.photo_id)) or by_number
        # A label that names no photo, such as label.png, is for the only one in its folder.
        nameless = not MASK_AFFIX.sub("", folded(place.stem)) or place.suffix.lower() == ".json"
        beside = self._in_folder.get(tuple(places(place.parent.parts)), [])
        return namesakes or (beside if nameless and len(beside) == 1 else [])

    def _stated(self, label: Annotation, place: PurePath, direct: bool) -> list[Path]:
        stated = PureWindowsPath(label.photo)  # which takes both kinds of slash
        if not stated.anchor:
            path = os.path.normpath(label.source.parent.joinpath(*stated.parts))
            if known := self._by_place.get(os.path.abspath(path)):  # noqa: PTH100
                return [known]
            if direct and os.path.isfile(path):  # noqa: PTH113  Path's raises on a name too long
                return [Path(path)]
        parts = [part for part in stated.parts if part not in (stated.anchor, "..")]
        split = split_named(label.split or place.stem) or split_of(place.parent.parts)
        return self.named(PurePath(place.parent, *parts), split)

    def _matches(self, folders: Sequence[str], name: str, split: str) -> Iterator[list[Path]]:
        stem = stem_of(name)
        plain = stem_of(MASK_AFFIX.sub("", stem))
        decoded = folded(unquote(stem))  # Label Studio names labels after the photos' URLs
        bare = UPLOAD_PREFIX.sub("", decoded)
        stems = list(dict.fromkeys([stem, stem_of(stem), plain, decoded, bare]))
        for variant in stems:
            yield self._by_whole.get((*folders, variant), [])
        if folders and tuple(folders) in self._in_folder and not UPLOAD_PREFIX.match(stem):
            return  # it belongs with that folder's photos, so a namesake elsewhere is another's
        own_split = split_of(folders)
        for variant in stems:
            for start in range(len(folders)):
                yield self._by_ending.get((*folders[start:], variant), [])
            yield (
                self._by_hint.get(("split", split or own_split, variant), [])
                if split or own_split
                else []
            )
            unsplit = self._by_hint.get(("split", "", variant), [])
            yield unsplit if own_split else self._by_ending.get((variant,), [])
        if UPLOAD_PREFIX.match(stem):  # uploading also drops spaces and punctuation
            yield self._by_hint.get(("letters", _letters(bare)), [])


def stem_of(name: str) -> str:
    """Folded, and without a suffix if that is a photo's: lists may leave it out."""
    stem, dot, suffix = folded(name).rpartition(".")
    return stem if stem and dot + suffix in {*SUFFIXES, LABEL_SUFFIX} else stem + dot + suffix


def _letters(stem: str) -> str:
    return re.sub(r"[\W_]", "", stem)
