"""Taking in what the user changed in masks and label files, before anything is made from them."""

import operator
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, NamedTuple

from tongueseg._utils.files import digest_of
from tongueseg.errors import DataError, MissingExtraError, PhotoError
from tongueseg.geometry import Mask, frame_of
from tongueseg.results.entry import Correction, Entry
from tongueseg.results.folder import ResultsFolder
from tongueseg.results.layout import EDITABLE_KINDS, SHARED_LABELS, Kind
from tongueseg.results.outline import Outline

if TYPE_CHECKING:
    from tongueseg.labels.annotation import Annotation

UNUSABLE = (DataError, PhotoError, MissingExtraError)


class _Edit(NamedTuple):
    kind: Kind
    mask: Mask


@dataclass
class Edits:
    """What the user has done to a folder. Its readers are loaded only if there is something."""

    folder: ResultsFolder
    taken: int = 0  # photos with a new correction
    withdrawn: int = 0  # photos whose corrected file was deleted
    held_back: set[Kind] = field(default_factory=set)  # shared files with edits not yet taken in
    strays: list[str] = field(default_factory=list)  # labels in them for none of the photos

    def __post_init__(self) -> None:
        self._digests = {kind: self._digest_if_users(kind) for kind in SHARED_LABELS}
        self._shared: dict[Kind, dict[str, Annotation]] = {}
        for kind, digest in self._digests.items():
            if digest and digest != self._last_seen(kind)[0]:
                self._shared[kind] = self._labels_by_name(kind, self.strays)

    def take_in(self, entry: Entry) -> Entry:
        """The entry with the user's edits as its outline, or with the reason why they cannot be."""
        if entry.digest is None:
            return entry
        found = {kind: self.folder.digest(kind.path(entry.name)) for kind in EDITABLE_KINDS}
        saved = {
            kind: digest
            for kind, digest in found.items()
            if digest and digest not in (entry.files.get(kind), *entry.outdated.get(kind, ()))
        }
        shared = [kind for kind, labels in self._shared.items() if entry.name in labels]
        try:
            correction = self._correction(entry, [*saved, *shared]) if saved or shared else None
        except UNUSABLE as error:
            self.held_back.update(shared)
            return replace(entry, edit_problem=str(error))
        if saved or entry.edit_problem:
            entry = replace(
                entry, edit_problem="", files=entry.files | {str(k): d for k, d in saved.items()}
            )
        if correction:
            self.taken += 1
            entry = entry.corrected(correction)
            edited = {str(kind): saved[kind] for kind in entry.edited_kinds}
            outdated = {kind: old for kind, old in entry.outdated.items() if kind not in edited}
            return replace(entry, files=edited, outdated=outdated)
        if entry.edited_kinds and all(self._was_deleted(entry, k) for k in entry.edited_kinds):
            self.withdrawn += 1
            return entry.corrected(None)
        return entry

    def finish(self) -> None:
        """Once every entry has been stored: the shared files need not be read again."""
        for kind in self._shared.keys() - self.held_back:
            self.folder.journal.remember(kind, [self._digests[kind], ""])
            self.keeps(kind)  # which notes the outlines that it shows, before a model moves any
            del self._shared[kind]

    def keeps(self, kind: Kind) -> bool:
        """Whether the user's version of a shared file stays, as it does while it is up to date."""
        if not (digest := self._digest_if_users(kind)):
            return False
        if kind in self.held_back or digest != self._last_seen(kind)[0]:  # or saved during the run
            return True
        listing = (f"{entry.source!a}{entry.outline}" for entry in self._listed(kind))
        state = digest_of("".join(digest_of(line.encode()) for line in listing).encode())
        if shown := self._last_seen(kind)[1]:
            return shown == state
        labels = self._labels_by_name(kind, [])
        if len(labels) > sum(1 for _ in self._listed(kind)):
            return False
        if not all(self._is_shown(entry, kind, labels) for entry in self._listed(kind)):
            return False
        self.folder.journal.remember(kind, [digest, state])
        return True

    def _correction(self, entry: Entry, kinds: list[Kind]) -> Correction | None:
        from tongueseg.results.label_files import disagreement, within_rounding

        edits = [edit for kind in kinds if (edit := self._edit(entry, kind))]
        paths = [edit.kind.path(entry.name) for edit in edits]
        for other, path in zip(edits[1:], paths[1:], strict=True):
            if not within_rounding(edits[0].mask, other.mask, pixels=2):
                raise disagreement(paths[0], path)
        return Correction(Outline.of(edits[0].mask), paths) if edits else None

    def _edit(self, entry: Entry, kind: Kind) -> _Edit | None:
        from tongueseg.results.label_files import read_labels, shows

        path, known = kind.path(entry.name), [entry.outline]
        if kind in SHARED_LABELS:
            label = self._shared[kind][entry.name]
            # A tool may have been given the file before other outlines in it changed.
            if not (entry.correction and path in entry.correction.sources):
                known += entry.history
        else:
            (label,) = read_labels(self.folder.path / path, kind)
        mask = _painted(label, entry)
        if any(outline is not None and shows(kind, mask, outline) for outline in known):
            return None
        return _Edit(kind, mask)

    def _is_shown(self, entry: Entry, kind: Kind, labels: dict[str, Annotation]) -> bool:
        from tongueseg.results.label_files import shows

        if entry.name not in labels or entry.outline is None:
            return False
        try:
            return shows(kind, _painted(labels[entry.name], entry), entry.outline)
        except UNUSABLE:
            return False

    def _was_deleted(self, entry: Entry, kind: Kind) -> bool:
        """Deleting the whole subfolder is tidying up, and withdraws nothing."""
        gone = not os.path.lexists(self.folder.path / kind.path(entry.name))
        return gone and kind in entry.files and (self.folder.path / kind.folder).is_dir()

    def _digest_if_users(self, kind: Kind) -> str | None:
        journal, name = self.folder.journal, SHARED_LABELS[kind]
        digest = self.folder.digest(name) if journal.wrote(name) else None
        return None if digest is None or journal.wrote(name, digest) else digest

    def _last_seen(self, kind: Kind) -> list[str]:
        """The digest of the user's version that was taken in, and of the outlines that it shows."""
        return list(self.folder.journal.setting(kind) or ["", ""])

    def _listed(self, kind: Kind) -> Iterator[Entry]:
        return (e for e in self.folder.journal.entries() if e.is_outlined and kind in e.kinds)

    def _labels_by_name(self, kind: Kind, strays: list[str]) -> dict[str, Annotation]:
        """A label is for the photo whose path ends most like the one that it states."""
        from tongueseg.results.label_files import read_labels

        namesakes: dict[str, list[tuple[tuple[str, ...], str]]] = defaultdict(list)
        for entry in self.folder.journal.entries():
            namesakes[entry.source.name].append((entry.source.parts[::-1], entry.name))
        try:
            read = read_labels(self.folder.path / SHARED_LABELS[kind], kind)
        except DataError as error:
            raise DataError(f"{error}. Mend it, or delete it to have it written again") from error
        labels: dict[str, Annotation] = {}
        for label in (label for label in read if not label.unlabelled):
            stated = PureWindowsPath(label.photo).parts[::-1]
            if (name := _best_fit(stated, namesakes.get(stated[0], []) if stated else [])) is None:
                strays.append(str(label))
            elif name in labels:
                raise DataError(f"{label}: the file has this photo twice")
            else:
                labels[name] = label
        return labels


def _best_fit(stated: tuple[str, ...], photos: list[tuple[tuple[str, ...], str]]) -> str | None:
    """Paths are in parts, from their ends. Of equal fits, the one nearest to the top counts."""

    def shared(parts: tuple[str, ...]) -> int:
        return sum(takewhile(bool, map(operator.eq, stated, parts, strict=False)))

    fits = sorted((-shared(parts), len(parts), name) for parts, name in photos)
    is_tie = len(fits) > 1 and fits[0][:2] == fits[1][:2]
    return None if is_tie or not fits else fits[0][2]


def _painted(label: Annotation, entry: Entry) -> Mask:
    from tongueseg.labels.fitting import fit_label

    size = entry.size or label.size or frame_of(label.truth((1, 1)).mask).size
    model = entry.prediction.outline if entry.prediction else Outline()
    return fit_label(label, size, entry.orientation, lambda: model.mask(size)).truth.mask
