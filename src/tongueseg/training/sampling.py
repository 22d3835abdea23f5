"""The segmentation network's training samples. Each is a function of the seed and its number."""

import numpy as np
from numpy.random import Generator

from tongueseg.geometry import Pixels, box_around, frame_of
from tongueseg.training.augment import appearance, decoys, faces, framing, synthetic
from tongueseg.training.augment.framing import Labelled
from tongueseg.training.augment.pasting import paste, shaped_like
from tongueseg.training.augment.styling import restyled
from tongueseg.training.pool import PhotoPool
from tongueseg.training.recipe import Augmentation, Phase

BLANK_SHARE = 0.008


class SampleStream:
    """Several threads may draw from it at once."""

    def __init__(self, pool: PhotoPool) -> None:
        self.pool = pool

    def sample(self, number: int, phase: Phase) -> Labelled:
        """One augmented photo and its soft mask, both `phase.size` square."""
        rng = np.random.default_rng([self.pool.recipe.seed, number])
        shares = phase.augmentation
        empty = np.zeros((phase.size,) * 2, np.uint8)
        if not phase.random_crop and rng.random() < BLANK_SHARE:
            return Labelled(appearance.blank(rng, phase.size), empty)
        labelled = self._draw(rng, number, phase)
        if phase.random_crop:
            crop = framing.random_crop(rng, labelled, phase.size, phase.random_crop.rotation)
            return framing.reorient(rng, crop, False) if phase.random_crop.mirrored else crop
        if rng.random() < shares.imitated:
            closed = synthetic.without_tongue(labelled)
            return Labelled(synthetic.unlike_a_tongue(rng, closed, phase.size), empty)
        if self.pool.face_sets and rng.random() < shares.mouths:
            return self._mouth_to_propose(rng, number, phase)
        if self.pool.backdrop_sets and rng.random() < shares.decoys:
            pixels, mask, ignored = self._decoy(rng, number, labelled.mask, phase), empty, None
        else:
            pixels, mask, ignored = self._frame(rng, number, labelled, shares, phase.size)
        return Labelled(restyled(rng, pixels, mask, shares), mask, ignored)

    def rehearsal_picture(self, number: int, phase: Phase) -> Pixels:
        """A picture unlike the set's photos, to ask the starting network about."""
        rng = np.random.default_rng([self.pool.recipe.seed, number])
        return synthetic.unlike_a_tongue(rng, self._draw(rng, number, phase), phase.size)

    def _mouth_to_propose(self, rng: Generator, number: int, phase: Phase) -> Labelled:
        """Real faces show no pasted tongue, and would otherwise come to mean "nothing here"."""
        name = str(rng.choice(self.pool.face_sets))
        face = self.pool.draw(rng, number, name).pixels
        wide = {"wide": 1, "pasted_when_wide": 0, "cut": 0, "coated": 0, "marked": 0, "small": 0}
        shares = phase.augmentation.model_copy(update=wide)
        labelled = Labelled(face, self.pool.mouth_of(face, name).mask(face))
        pixels, mask, _ = self._frame(rng, number, labelled, shares, phase.size)
        return Labelled(restyled(rng, pixels, mask * 0, shares), mask)

    def _pasted(
        self, rng: Generator, number: int, labelled: Labelled, shares: Augmentation
    ) -> Labelled:
        name = str(rng.choice(self.pool.backdrop_sets))
        backdrop, mask, _ = self.pool.draw(rng, number, name)
        if mask.any():
            return labelled
        if name in self.pool.face_sets and labelled.mask.any():
            return faces.graft(rng, labelled, backdrop, self.pool.mouth_of(backdrop, name))
        if rng.random() < shares.distracted:
            other = self.pool.draw(rng, number, str(rng.choice(self.pool.backdrop_sets)))
            backdrop = paste(rng, shaped_like(other.pixels, labelled.mask), backdrop, None).pixels
        return paste(rng, labelled, backdrop, self.pool.recipe.sets[name].mouth)

    def _decoy(self, rng: Generator, number: int, tongue: Pixels, phase: Phase) -> Pixels:
        """Framed as if it were a tongue."""
        name = str(rng.choice(self.pool.backdrop_sets))
        backdrop, mouth = self.pool.draw(rng, number, name), self.pool.recipe.sets[name].mouth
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
        return self.pool.draw(rng, number, self.pool.draw_set(rng, phase))

    def _frame(
        self, rng: Generator, number: int, labelled: Labelled, shares: Augmentation, size: int
    ) -> Labelled:
        wide, turned = rng.random() < shares.wide, rng.random() < shares.turned
        if rng.random() < shares.tilted:
            labelled = framing.rotate(rng, labelled, rng.uniform(-75, 75))
        elif turned and rng.random() < 0.4:
            labelled = framing.rotate(rng, labelled, rng.uniform(-45, 45))
        elif rng.random() < 0.35:
            labelled = framing.rotate(rng, labelled, rng.normal(0, 7))
        pasted = shares.pasted_when_wide if wide else shares.pasted_when_close
        if rng.random() < shares.cut:
            labelled = framing.cut(rng, labelled)
        elif self.pool.backdrop_sets and rng.random() < pasted:
            labelled = self._pasted(rng, number, labelled, shares)

        tongue, frame = box_around(labelled.mask), frame_of(labelled.mask)
        if wide:
            window = framing.wide_window(rng, tongue, frame)
        elif tongue and rng.random() >= shares.astray:
            window = framing.close_window(
                rng, tongue, frame, self.pool.recipe.inference.margin, shares.box_error
            )
        else:
            window = framing.reddish_window(rng, labelled)
        seen = framing.view(labelled, window, (size, size))
        if rng.random() < shares.bent:
            seen = framing.bend(rng, seen)
        return framing.reorient(rng, seen, turned)
