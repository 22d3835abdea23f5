"""Hard-example mining: the boxes that the search shows to the classifier, right and wrong."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tongueseg._utils.files import write_atomically
from tongueseg._utils.parallel import in_order
from tongueseg.geometry import Box, Pixels, box_around, frame_of
from tongueseg.inference.search import Networks, Search
from tongueseg.io.photo import Photo
from tongueseg.training.augment import appearance, framing
from tongueseg.training.pool import PhotoPool

RIGHT_IOU = 0.3  # with the labelled tongue's box
WRONG_SHARE = 0.05  # of a box that is tongue; boxes between the two limits teach nothing
MAX_PHOTOS = {False: 200, True: 1000}  # of a set in each round, by whether it is tongue-free


class MinedBox(NamedTuple):
    """A box in a photo of the pool, and what the classifier made of it when it was mined."""

    set_name: str
    photo_index: int
    box: Box
    is_tongue: bool
    probability: float

    @property
    def error(self) -> float:
        """How wrong the classifier was, from 0 to 1."""
        return abs(self.is_tongue - self.probability)


def label_of(box: Box, mask: Pixels) -> bool | None:
    """Whether `box` is on the tongue of `mask` (uint8, 0 to 255); None if it is partly so."""
    if (tongue := box_around(mask)) and tongue.iou(box) >= RIGHT_IOU:
        return True
    return False if mask[box.slices].mean() < 255 * WRONG_SHARE else None


def mine(model: Networks, pool: PhotoPool, set_names: list[str], seed: list[int]) -> list[MinedBox]:
    """Search the sets' photos, each zoomed and recoloured anew so that every round finds more."""

    def boxes_in(job: tuple[int, tuple[str, int]]) -> list[MinedBox]:
        rng = np.random.default_rng([*seed, job[0]])
        pixels, mask, _ = pool.read(*job[1])
        window = framing.wide_window(rng, box_around(mask), frame_of(mask))
        seen = pixels[window.slices]
        if rng.random() < 0.5:
            seen = appearance.recolour(rng, seen, mask[window.slices])
        search = Search(model, Photo(seen))
        search.find_tongues()
        found = {box.moved(*window[:2]): p for box, p in search.classified.items()}
        return [
            MinedBox(*job[1], box, label, probability)
            for box, probability in found.items()
            if min(box.size) >= model.spec.min_side // 2
            and (label := label_of(box, mask)) is not None
        ]

    shuffle = np.random.default_rng(seed).permutation
    photos = [
        (name, int(index))
        for name in set_names
        for index in shuffle(len(pool.sets[name]))[: MAX_PHOTOS[pool.recipe.sets[name].no_tongue]]
    ]
    return [box for _, boxes in in_order(boxes_in, enumerate(photos)) for box in boxes]


def save_boxes(path: Path, boxes: list[MinedBox]) -> None:
    """As JSON, so that a resumed run draws the same samples."""
    write_atomically(path, json.dumps(boxes).encode())


def load_boxes(path: Path) -> list[MinedBox]:
    """The reverse of `save_boxes`."""
    return [MinedBox(n, i, Box(*box), *rest) for n, i, box, *rest in json.loads(path.read_bytes())]
