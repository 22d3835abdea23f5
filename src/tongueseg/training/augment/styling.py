"""The augmentations that move no outline, in the order in which light meets them."""

from numpy.random import Generator

from tongueseg.geometry import Pixels, Rgb
from tongueseg.training.augment import appearance, marks
from tongueseg.training.recipe import Augmentation


def restyled(rng: Generator, pixels: Rgb, mask: Pixels, shares: Augmentation) -> Rgb:
    """With changes to the surface under `mask` (uint8, 0 to 255), the light and the camera."""
    if rng.random() < shares.coated and mask.any():
        pixels = appearance.coat(rng, pixels, mask)
    if rng.random() < shares.marked:
        pixels = marks.mark(rng, pixels, mask)
    if rng.random() < shares.recoloured:
        pixels = appearance.recolour(rng, pixels, mask)
    if rng.random() < shares.overexposed:
        pixels = appearance.overexpose(rng, pixels)
    if rng.random() < shares.harsh:
        pixels = appearance.harshen(rng, pixels, mask)
    if rng.random() < shares.small:
        pixels = appearance.coarsen(rng, pixels)
    if rng.random() < shares.degraded:
        pixels = appearance.degrade(rng, pixels)
    return pixels
