"""The stream of training samples. Each is a function of the seed and its number alone."""

import zlib
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.random import Generator

from tongueseg.errors import DataError
from tongueseg.geometry import box_around, frame_of, resample
from tongueseg.labels.dataset import Sample, find_samples
from tongueseg.training import appearance, framing
from tongueseg.training.framing import Labelled
from tongueseg.training.pasting import paste
from tongueseg.training.recipe import Augmentation, Phase, Recipe

Sets = dict[str, list[Sample]]
LONGEST_SIDE = 1024
BLANK_SHARE = 0.008


def split_sets(data: Path, recipe: Recipe) -> tuple[Sets, Sets]:
    """Each set's training and validation photos.

    A photo's name decides its side, so adding photos moves none of the others.
    """
    training: Sets = {}
    validation: Sets = {}
    for name, photo_set in recipe.sets.items():
        training[name], validation[name] = [], []
        samples = find_samples(data / photo_set.folder)
        if samples[0].mask is None and not photo_set.no_tongue:
            raise DataError(
                f"{data / photo_set.folder} has no masks folder: add it or, "
                f"if its photos show no tongue, give the set {name!r} `no_tongue = true`"
            )
        for sample in samples:
            if fnmatchcase(sample.photo.name, photo_set.pattern):
                held_out = zlib.crc32(sample.photo.name.encode()) < recipe.validation_share * 2**32
                (validation if held_out else training)[name].append(sample)
        if not training[name]:
            raise DataError(f"the set {name!r} has no training photos in {data / photo_set.folder}")
    return training, validation


def read_reduced(sample: Sample) -> Labelled:
    pixels, mask = sample.read()
    labelled = pixels, mask.astype(np.uint8) * 255
    scale = LONGEST_SIDE / max(mask.shape)
    if scale >= 1:
        return labelled
    size = max(round(mask.shape[1] * scale), 1), max(round(mask.shape[0] * scale), 1)
    return resample(labelled[0], size), resample(labelled[1], size)


class SampleStream:
    def __init__(self, sets: Sets, recipe: Recipe) -> None:
        self._sets = sets
        self._recipe = recipe
        self._backdrops = [name for name, photo_set in recipe.sets.items() if photo_set.backdrop]
        self._read = lru_cache(recipe.cached_photos)(read_reduced)

    def sample(self, number: int, phase: Phase) -> Labelled:
        """One augmented photo and its soft mask, both `phase.size` square."""
        rng = np.random.default_rng([self._recipe.seed, number])
        shares = phase.augmentation
        if not phase.random_crop and rng.random() < BLANK_SHARE:
            return appearance.blank(rng, phase.size), np.zeros((phase.size,) * 2, np.uint8)
        weights = phase.weights or {name: len(samples) for name, samples in self._sets.items()}
        chances = np.array(list(weights.values())) / sum(weights.values())
        labelled = self._pick(rng, str(rng.choice(list(weights), p=chances)))
        if phase.random_crop:
            return framing.random_crop(rng, labelled, phase.size, phase.random_crop.rotation)
        pixels, mask = self._frame(rng, labelled, shares, phase.size)
        if rng.random() < shares.coated and mask.any():
            pixels = appearance.coat(rng, pixels, mask)
        if rng.random() < shares.recoloured:
            pixels = appearance.recolour(rng, pixels, mask)
        if rng.random() < shares.degraded:
            pixels = appearance.degrade(rng, pixels)
        return pixels, mask

    def _pick(self, rng: Generator, set_name: str) -> Labelled:
        samples = self._sets[set_name]
        return self._read(samples[rng.integers(len(samples))])

    def _frame(
        self, rng: Generator, labelled: Labelled, shares: Augmentation, size: int
    ) -> Labelled:
        wide, turned = rng.random() < shares.wide, rng.random() < shares.turned
        if turned and rng.random() < 0.4:
            labelled = framing.rotate(rng, labelled, rng.uniform(-45, 45))
        elif rng.random() < 0.35:
            labelled = framing.rotate(rng, labelled, rng.normal(0, 7))
        pasted = shares.pasted_when_wide if wide else shares.pasted_when_close
        if self._backdrops and rng.random() < pasted:
            name = str(rng.choice(self._backdrops))
            backdrop, backdrop_mask = self._pick(rng, name)
            if not backdrop_mask.any():
                labelled = paste(rng, labelled, backdrop, self._recipe.sets[name].mouth)

        mask = labelled[1]
        tongue, frame = box_around(mask), frame_of(mask)
        if wide:
            window = framing.wide_window(rng, tongue, frame)
        elif tongue and not (shares.astray and rng.random() < shares.astray):
            window = framing.close_window(
                rng, tongue, frame, self._recipe.inference.margin, shares.box_error
            )
        else:
            window = framing.reddish_window(rng, labelled)
        return framing.reorient(rng, framing.view(labelled, window, size), turned)
