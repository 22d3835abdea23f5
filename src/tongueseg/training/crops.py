"""The classifier's training samples. Each is a function of the seed, its number and the mining.

A box without a tongue is given an oval mask, and then goes through the very augmentations that a
tongue does. So no seam, painted mark or blur can come to mean "tongue".
"""

from collections import defaultdict

import cv2
import numpy as np
from numpy.random import Generator

from tongueseg.geometry import Box, Pixels, Rgb, box_around, frame_of, resample
from tongueseg.training.augment import appearance, decoys, faces, framing, synthetic
from tongueseg.training.augment.framing import Labelled, log_uniform
from tongueseg.training.augment.styling import restyled
from tongueseg.training.mining import MinedBox, label_of
from tongueseg.training.pool import PhotoPool
from tongueseg.training.recipe import Augmentation, Phase

BLANK_SHARE = 0.01
OWN_BOX_SHARE = {True: 0.3, False: 0.7}  # of tongues and of other things: a mined box, if any
CUT_OUT_SHARE = 0.02  # on a plain ground, as other tools save tongues
MAX_ERROR = 0.3  # caps a box's weight among the hard ones, since some are mislabelled


class CropStream:
    """Crops with their label, as a 1x1 mask. Several threads may draw from it at once."""

    def __init__(self, pool: PhotoPool, mined: list[MinedBox]) -> None:
        self.pool, self._mined = pool, mined
        self._by_photo: dict[tuple[str, int, bool], list[MinedBox]] = defaultdict(list)
        for box in mined:
            self._by_photo[box.set_name, box.photo_index, box.is_tongue].append(box)
        errors = np.minimum([box.error for box in mined], MAX_ERROR) + 0.002
        self._hardness = np.cumsum(errors) / errors.sum()

    def sample(self, number: int, phase: Phase) -> Labelled:
        """The crop with this number."""
        rng = np.random.default_rng([self.pool.recipe.seed, number])
        subject, is_tongue = self._subject(rng, number, phase)
        if is_tongue and not subject.mask.any():  # a graft can fall outside the face's frame
            is_tongue = False
        pixels = self._crop(rng, subject, phase.augmentation)
        return Labelled(pixels, np.full((1, 1), 255 * is_tongue, np.uint8))

    def _subject(self, rng: Generator, number: int, phase: Phase) -> tuple[Labelled, bool]:
        """A photo with a mask on what is to be judged, and whether that is a tongue."""
        pool, shares = self.pool, phase.augmentation
        if rng.random() < BLANK_SHARE:
            return _somewhere_in(rng, appearance.blank(rng, 192)), False
        if self._mined and rng.random() < shares.hard:
            mined = self._mined[
                min(int(self._hardness.searchsorted(rng.random())), len(self._mined) - 1)
            ]
            pixels = pool.read(mined.set_name, mined.photo_index).pixels
            return _marked(pixels, mined.box), mined.is_tongue
        name = pool.draw_set(rng, phase)
        index = pool.draw_index(rng, number, name)
        photo = pool.read(name, index)._replace(ignored=None)
        is_tongue = bool(photo.mask.any())
        if rng.random() < shares.imitated:
            closed = synthetic.without_tongue(photo)
            return _somewhere_in(rng, synthetic.unlike_a_tongue(rng, closed, 192)), False
        if is_tongue and pool.backdrop_sets and rng.random() < shares.decoys:
            scene = pool.draw(rng, number, str(rng.choice(pool.backdrop_sets))).pixels
            return decoys.look_alike(rng, photo.mask, scene), False
        if is_tongue and rng.random() < shares.astray:
            box = self._mined_box(rng, name, index, False) or framing.reddish_window(rng, photo)
            if label_of(box, photo.mask) is False:
                return _marked(photo.pixels, box), False
        if pool.face_sets and rng.random() < shares.pasted_when_close * (1 if is_tongue else 0.3):
            return self._grafted(rng, number, photo, name), is_tongue
        if rng.random() < OWN_BOX_SHARE[is_tongue] and (
            own := self._mined_box(rng, name, index, is_tongue)
        ):
            return _marked(photo.pixels, own), is_tongue
        subject = photo if is_tongue else self._likely_spot(rng, photo.pixels, name)
        if rng.random() < CUT_OUT_SHARE:
            ground = np.full_like(subject.pixels, rng.choice([0, 255]))
            subject = subject._replace(
                pixels=appearance.blend(ground, subject[0], subject[1] / 255)
            )
        return subject, is_tongue

    def _mined_box(self, rng: Generator, name: str, index: int, is_tongue: bool) -> Box | None:
        boxes = self._by_photo.get((name, index, is_tongue))
        return boxes[rng.integers(len(boxes))].box if boxes else None

    def _likely_spot(self, rng: Generator, pixels: Rgb, set_name: str) -> Labelled:
        if set_name not in self.pool.face_sets or rng.random() < 0.15:
            return _somewhere_in(rng, pixels)
        mouth = self.pool.mouth_of(pixels, set_name)
        # Sized and placed as the tongues that are grafted there.
        lower = mouth.y + rng.uniform(0, 0.25) * mouth.width
        mouth = faces.Mouth(mouth.x, lower, mouth.width * rng.uniform(0.5, 1.1))
        return Labelled(pixels, mouth.mask(pixels, rng.uniform(0.4, 1)))

    def _grafted(self, rng: Generator, number: int, photo: Labelled, set_name: str) -> Labelled:
        """Into a face's mouth: the photo's tongue, or else its mouth, or else any part of it."""
        pool = self.pool
        is_face = set_name in pool.face_sets
        if is_face:
            photo = photo._replace(mask=pool.mouth_of(photo.pixels, set_name).mask(photo.pixels))
        elif not photo.mask.any():
            photo = _marked(photo.pixels, _random_box(rng, frame_of(photo.pixels)))
            if _is_flesh_coloured(photo):  # at a face's resolution, nothing would tell it apart
                return photo
        name = str(rng.choice(pool.face_sets))
        face = pool.draw(rng, number, name).pixels
        return faces.graft(rng, photo, face, pool.mouth_of(face, name), with_lips=is_face)

    def _crop(self, rng: Generator, subject: Labelled, shares: Augmentation) -> Rgb:
        spec, frame = self.pool.recipe.model_spec, frame_of(subject.mask)
        size, box = spec.classifier_size, box_around(subject.mask) or frame
        if max(box.size) < size // 2:  # coarsened again, nothing would show what it is
            shares = shares.model_copy(update={"small": 0, "degraded": 0, "harsh": 0})
        # First down to about the crop's resolution: what follows then costs little.
        around = spec.classifier_window(box, frame).grown(0.25, frame)
        scale = min(1.6 * size / max(around.size), 1)
        subject = framing.view(subject, around, around.scaled(scale, scale).size)
        tilt = rng.uniform(-60, 60) if rng.random() < shares.tilted else rng.normal(0, 5)
        if abs(tilt) > 4:
            subject = framing.rotate(rng, subject, tilt)
        if rng.random() < shares.cut:
            subject = framing.cut(rng, subject)
        frame = frame_of(subject.mask)
        box = framing.close_window(
            rng, box_around(subject.mask) or frame, frame, 0, shares.box_error
        )
        seen = framing.view(subject, spec.classifier_window(box, frame), (size, size))
        if rng.random() < shares.bent:
            seen = framing.bend(rng, seen)
        pixels, mask, _ = framing.reorient(rng, seen, rng.random() < shares.turned)
        return restyled(rng, pixels, mask, shares)


def _marked(pixels: Rgb, box: Box) -> Labelled:
    """With an oval mask that fills `box`."""
    oval: Pixels = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (33, 33)) * np.uint8(255)
    mask = np.zeros(pixels.shape[:2], np.uint8)
    mask[box.slices] = resample(oval, box.size)
    return Labelled(pixels, mask)


def _somewhere_in(rng: Generator, pixels: Rgb) -> Labelled:
    if rng.random() < 0.5:
        return _marked(pixels, _random_box(rng, frame_of(pixels)))
    unmarked = Labelled(pixels, np.zeros(pixels.shape[:2], np.uint8))
    return _marked(pixels, framing.reddish_window(rng, unmarked))


def _random_box(rng: Generator, frame: Box) -> Box:
    share = log_uniform(rng, 0.15, 1)
    width, height = (max(round(n * share * rng.uniform(0.75, 1)), 1) for n in frame.size)
    x, y = int(rng.integers(frame.x1 - width + 1)), int(rng.integers(frame.y1 - height + 1))
    return Box(x, y, x + width, y + height)


def _is_flesh_coloured(subject: Labelled) -> bool:
    red, green, blue, _ = cv2.mean(subject.pixels, subject.mask)
    return red > 1.1 * green and blue > 0.7 * green
