"""The stream of training samples. Each is a function of the seed and its number alone."""

from functools import lru_cache

import numpy as np
from numpy.random import Generator

from tongueseg.geometry import Pixels, box_around, frame_of
from tongueseg.labels.sample import Sample
from tongueseg.training import appearance, framing, oddities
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

    def sample(self, number: int, phase: Phase) -> Labelled:
        """One augmented photo and its soft mask, both `phase.size` square."""
        rng = np.random.default_rng([self._recipe.seed, number])
        shares = phase.augmentation
        if not phase.random_crop and rng.random() < BLANK_SHARE:
            empty = np.zeros((phase.size,) * 2, np.uint8)
            return Labelled(appearance.blank(rng, phase.size), empty)
        labelled = self._draw(rng, number, phase)
        if phase.random_crop:
            crop = framing.random_crop(rng, labelled, phase.size, phase.random_crop.rotation)
            return framing.reorient(rng, crop, False) if phase.random_crop.mirrored else crop
        pixels, mask, ignored = self._frame(rng, number, labelled, shares, phase.size)
        if rng.random() < shares.coated and mask.any():
            pixels = appearance.coat(rng, pixels, mask)
        if rng.random() < shares.recoloured:
            pixels = appearance.recolour(rng, pixels, mask)
        if rng.random() < shares.degraded:
            pixels = appearance.degrade(rng, pixels)
        return Labelled(pixels, mask, ignored)

    def oddity(self, number: int, phase: Phase) -> Pixels:
        """A picture unlike the set's photos, to ask the starting network about."""
        rng = np.random.default_rng([self._recipe.seed, number])
        return oddities.oddity(rng, self._draw(rng, number, phase), phase.size)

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
        return read_reduced(self._sets[set_name][place])

    def _frame(
        self, rng: Generator, number: int, labelled: Labelled, shares: Augmentation, size: int
    ) -> Labelled:
        wide, turned = rng.random() < shares.wide, rng.random() < shares.turned
        if turned and rng.random() < 0.4:
            labelled = framing.rotate(rng, labelled, rng.uniform(-45, 45))
        elif rng.random() < 0.35:
            labelled = framing.rotate(rng, labelled, rng.normal(0, 7))
        pasted = shares.pasted_when_wide if wide else shares.pasted_when_close
        if self._backdrops and rng.random() < pasted:
            name = str(rng.choice(self._backdrops))
            backdrop = self._pick(rng, number, name)
            if not backdrop.mask.any():
                labelled = paste(rng, labelled, backdrop.pixels, self._recipe.sets[name].mouth)

        tongue, frame = box_around(labelled.mask), frame_of(labelled.mask)
        if wide:
            window = framing.wide_window(rng, tongue, frame)
        elif tongue and not (shares.astray and rng.random() < shares.astray):
            window = framing.close_window(
                rng, tongue, frame, self._recipe.inference.margin, shares.box_error
            )
        else:
            window = framing.reddish_window(rng, labelled)
        return framing.reorient(rng, framing.view(labelled, window, (size, size)), turned)
