"""The training photos, decoded on demand and cached."""

from functools import lru_cache, partial

import cv2
import numpy as np
from numpy.random import Generator

from tongueseg._utils.parallel import in_order
from tongueseg.datasets.sample import Sample
from tongueseg.geometry import Rgb
from tongueseg.training.augment import faces, framing
from tongueseg.training.augment.framing import Labelled
from tongueseg.training.recipe import Phase, Recipe
from tongueseg.training.splitting import Sets

LONGEST_SIDE = 1024
SAMPLES_PER_DECODE = 16


def read_reduced(sample: Sample) -> Labelled:
    """The photo and its label, scaled down to at most `LONGEST_SIDE`."""
    photo = sample.open()
    mask, ignored = (m if m is None else m * np.uint8(255) for m in sample.truth(photo))
    assert mask is not None
    scale = min(LONGEST_SIDE / max(photo.frame.size), 1)
    size = max(round(photo.frame.width * scale), 1), max(round(photo.frame.height * scale), 1)
    # The photo's own view first: it decodes a large JPEG only as finely as it must.
    return framing.resized(Labelled(photo.view(photo.frame, size)[0], mask, ignored), size)


class PhotoPool:
    """Photos by their set's name and their index in it. Several threads may draw at once."""

    def __init__(self, sets: Sets, recipe: Recipe) -> None:
        self.sets, self.recipe = sets, recipe
        self.backdrop_sets = [name for name, photos in recipe.sets.items() if photos.backdrop]
        self.face_sets = [name for name in self.backdrop_sets if recipe.sets[name].mouth_width]
        self.read = lru_cache(recipe.cached_photos)(self._decode)
        self._all_cached = sum(map(len, sets.values())) <= recipe.cached_photos
        shuffle = np.random.default_rng(recipe.seed).permutation
        self._orders = {name: shuffle(len(samples)) for name, samples in sets.items()}

    def __reduce__(self) -> tuple[type, tuple[Sets, Recipe]]:
        return PhotoPool, (self.sets, self.recipe)  # without the cache

    def fill_cache(self) -> None:
        """Decode every photo now, if all fit."""
        if self._all_cached:
            for name, samples in self.sets.items():
                list(in_order(partial(self.read, name), range(len(samples))))

    def draw_set(self, rng: Generator, phase: Phase) -> str:
        """A set's name, by the phase's weights."""
        weights = phase.weights or {name: len(samples) for name, samples in self.sets.items()}
        chances = np.array(list(weights.values())) / sum(weights.values())
        return str(rng.choice(list(weights), p=chances))

    def draw_index(self, rng: Generator, number: int, set_name: str) -> int:
        """For sample `number`. Of more photos than the cache holds, from a sliding window."""
        count = len(self.sets[set_name])
        window = max(self.recipe.cached_photos * 3 // 4 // len(self.sets), 1)
        if self._all_cached or count <= window:
            return int(rng.integers(count))
        place = number // SAMPLES_PER_DECODE + rng.integers(window)
        return int(self._orders[set_name][place % count])

    def draw(self, rng: Generator, number: int, set_name: str) -> Labelled:
        """A random photo of the set, for sample `number`."""
        return self.read(set_name, self.draw_index(rng, number, set_name))

    def mouth_of(self, face: Rgb, set_name: str) -> faces.Mouth:
        """In a photo from one of `face_sets`."""
        photos, (height, width, _) = self.recipe.sets[set_name], face.shape
        assert photos.mouth
        x, y = photos.mouth
        return faces.find_mouth(
            face, faces.Mouth(x * width, y * height, photos.mouth_width * width)
        )

    def _decode(self, set_name: str, index: int) -> Labelled:
        labelled = read_reduced(self.sets[set_name][index])
        share = self.recipe.sets[set_name].unsure_edge
        return _with_edge_ignored(labelled, share) if share else labelled


def _with_edge_ignored(labelled: Labelled, share: float) -> Labelled:
    width = 2 * round(share * cv2.countNonZero(labelled.mask) ** 0.5) + 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width))
    band = cv2.morphologyEx(labelled.mask, cv2.MORPH_GRADIENT, disc)
    ignored = labelled.ignored
    return labelled._replace(ignored=band if ignored is None else cv2.max(band, ignored))
