"""The stream of training samples. Each is a function of the seed and its number alone."""

from functools import lru_cache, partial

import cv2
import numpy as np
from numpy.random import Generator

from tongueseg.geometry import Pixels, box_around, frame_of
from tongueseg.labels.sample import Sample
from tongueseg.parallel import in_order
from tongueseg.training import appearance, decoys, framing, marks, oddities
from tongueseg.training.framing import Labelled
from tongueseg.training.pasting import paste
from tongueseg.training.recipe import Augmentation, Phase, Recipe
from tongueseg.training.splitting import Sets

LONGEST_SIDE = 1024
BLANK_SHARE = 0.008
SAMPLES_PER_DECODE = 16


def read_reduced(sample: Sample) -> Labelled:
    photo = sample.open()
    mask, ignored = (m if m is None else m * np.uint8(255) for m in sample.truth(photo))
    assert mask is not None
    scale = min(LONGEST_SIDE / max(photo.frame.size), 1)
    size = max(round(photo.frame.width * scale), 1), max(round(photo.frame.height * scale), 1)
    # The photo's own view first: it decodes a large JPEG only as finely as it must.
    return framing.resized(Labelled(photo.view(photo.frame, size)[0], mask, ignored), size)


def _with_edge_ignored(labelled: Labelled, share: float) -> Labelled:
    width = 2 * round(share * cv2.countNonZero(labelled.mask) ** 0.5) + 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width))
    band = cv2.morphologyEx(labelled.mask, cv2.MORPH_GRADIENT, disc)
    ignored = labelled.ignored
    return labelled._replace(ignored=band if ignored is None else cv2.max(band, ignored))


def _happens(rng: Generator, share: float) -> bool:
    """A treatment that is off draws no number, so a new one leaves older recipes' samples alone."""
    return bool(share) and rng.random() < share


class SampleStream:
    """Several threads may draw from it at once."""

    def __init__(self, sets: Sets, recipe: Recipe) -> None:
        self._sets = sets
        self._recipe = recipe
        self._backdrops = [name for name, photo_set in recipe.sets.items() if photo_set.backdrop]
        self._read = lru_cache(recipe.cached_photos)(self._read_afresh)
        self._all_cached = sum(map(len, sets.values())) <= recipe.cached_photos
        shuffle = np.random.default_rng(recipe.seed).permutation
        self._orders = {name: shuffle(len(samples)) for name, samples in sets.items()}

    def __reduce__(self) -> tuple[type, tuple[Sets, Recipe]]:
        return SampleStream, (self._sets, self._recipe)  # without the cache

    def fill_cache(self) -> None:
        """Decode every photo now, if all fit."""
        if self._all_cached:
            for name, samples in self._sets.items():
                list(in_order(partial(self._read, name), range(len(samples))))

    def sample(self, number: int, phase: Phase) -> Labelled:
        """One augmented photo and its soft mask, both `phase.size` square."""
        rng = np.random.default_rng([self._recipe.seed, number])
        shares = phase.augmentation
        empty = np.zeros((phase.size,) * 2, np.uint8)
        if not phase.random_crop and rng.random() < BLANK_SHARE:
            return Labelled(appearance.blank(rng, phase.size), empty)
        labelled = self._draw(rng, number, phase)
        if phase.random_crop:
            crop = framing.random_crop(rng, labelled, phase.size, phase.random_crop.rotation)
            return framing.reorient(rng, crop, False) if phase.random_crop.mirrored else crop
        if _happens(rng, shares.imitated):
            closed = oddities.without_tongue(labelled)
            return Labelled(oddities.oddity(rng, closed, phase.size), empty)
        if self._backdrops and _happens(rng, shares.decoys):
            pixels, mask, ignored = self._decoy(rng, number, labelled.mask, phase), empty, None
        else:
            pixels, mask, ignored = self._frame(rng, number, labelled, shares, phase.size)
        if rng.random() < shares.coated and mask.any():
            pixels = appearance.coat(rng, pixels, mask)
        if _happens(rng, shares.marked):
            pixels = marks.mark(rng, pixels, mask)
        if rng.random() < shares.recoloured:
            pixels = appearance.recolour(rng, pixels, mask)
        if _happens(rng, shares.harsh):
            pixels = appearance.harshen(rng, pixels, mask)
        if rng.random() < shares.degraded:
            pixels = appearance.degrade(rng, pixels)
        return Labelled(pixels, mask, ignored)

    def oddity(self, number: int, phase: Phase) -> Pixels:
        """A picture unlike the set's photos, to ask the starting network about."""
        rng = np.random.default_rng([self._recipe.seed, number])
        return oddities.oddity(rng, self._draw(rng, number, phase), phase.size)

    def _decoy(self, rng: Generator, number: int, tongue: Pixels, phase: Phase) -> Pixels:
        """Framed as if it were a tongue."""
        name = str(rng.choice(self._backdrops))
        backdrop, mouth = self._pick(rng, number, name), self._recipe.sets[name].mouth
        if backdrop.mask.any():
            return appearance.blank(rng, phase.size)
        if mouth:
            decoy = decoys.lips(rng, backdrop.pixels, mouth)
        else:
            decoy = decoys.look_alike(rng, tongue, backdrop.pixels)
        unpasted = {"pasted_when_wide": 0, "pasted_when_close": 0, "astray": 0, "cut": 0}
        shares = phase.augmentation.model_copy(update=unpasted)
        return self._frame(rng, number, decoy, shares, phase.size).pixels

    def _draw(self, rng: Generator, number: int, phase: Phase) -> Labelled:
        weights = phase.weights or {name: len(samples) for name, samples in self._sets.items()}
        chances = np.array(list(weights.values())) / sum(weights.values())
        return self._pick(rng, number, str(rng.choice(list(weights), p=chances)))

    def _pick(self, rng: Generator, number: int, set_name: str) -> Labelled:
        """Of more photos than the cache holds, from a window that slides over them."""
        count = len(self._sets[set_name])
        window = max(self._recipe.cached_photos * 3 // 4 // len(self._sets), 1)
        if self._all_cached or count <= window:
            return self._read(set_name, int(rng.integers(count)))
        place = number // SAMPLES_PER_DECODE + rng.integers(window)
        return self._read(set_name, int(self._orders[set_name][place % count]))

    def _read_afresh(self, set_name: str, place: int) -> Labelled:
        labelled = read_reduced(self._sets[set_name][place])
        share = self._recipe.sets[set_name].unsure_edge
        return _with_edge_ignored(labelled, share) if share else labelled

    def _frame(
        self, rng: Generator, number: int, labelled: Labelled, shares: Augmentation, size: int
    ) -> Labelled:
        wide, turned = rng.random() < shares.wide, rng.random() < shares.turned
        if _happens(rng, shares.tilted):
            labelled = framing.rotate(rng, labelled, rng.uniform(-75, 75))
        elif turned and rng.random() < 0.4:
            labelled = framing.rotate(rng, labelled, rng.uniform(-45, 45))
        elif rng.random() < 0.35:
            labelled = framing.rotate(rng, labelled, rng.normal(0, 7))
        pasted = shares.pasted_when_wide if wide else shares.pasted_when_close
        if _happens(rng, shares.cut):
            labelled = framing.cut(rng, labelled)
        elif self._backdrops and rng.random() < pasted:
            name = str(rng.choice(self._backdrops))
            backdrop = self._pick(rng, number, name)
            if not backdrop.mask.any():
                labelled = paste(rng, labelled, backdrop.pixels, self._recipe.sets[name].mouth)

        tongue, frame = box_around(labelled.mask), frame_of(labelled.mask)
        if wide:
            window = framing.wide_window(rng, tongue, frame)
        elif tongue and not _happens(rng, shares.astray):
            window = framing.close_window(
                rng, tongue, frame, self._recipe.inference.margin, shares.box_error
            )
        else:
            window = framing.reddish_window(rng, labelled)
        seen = framing.view(labelled, window, (size, size))
        if _happens(rng, shares.bent):
            seen = framing.bend(rng, seen)
        return framing.reorient(rng, seen, turned)
