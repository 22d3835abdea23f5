"""A quick score on the held-out photos, while training."""

from functools import cached_property
from statistics import fmean

import numpy as np
import torch
from torch import nn

from tongueseg.datasets.sample import Sample
from tongueseg.geometry import Logits, Rgb, box_around, frame_of, iou, resample
from tongueseg.nn.preprocessing import normalise
from tongueseg.training.augment import framing
from tongueseg.training.augment.framing import Labelled
from tongueseg.training.pool import read_reduced
from tongueseg.training.recipe import Recipe
from tongueseg.training.splitting import Sets

PHOTOS_PER_SET = 40


class Validator:
    """Scores a network on fixed crops of the validation photos."""

    def __init__(self, sets: Sets, recipe: Recipe) -> None:
        self._sets = sets
        self._spec = spec = recipe.model_spec
        self._views: dict[str, list[Labelled]] = {}
        for name, samples in sets.items():
            tongues = [s for s in samples if s.label and s.has_tongue is not False]
            for labelled in map(read_reduced, _spread(tongues)):
                if tongue := box_around(labelled.mask):
                    window = frame_of(labelled.mask)
                    size = spec.locate_shape(window.size)
                    if spec.refine_size:
                        window, size = tongue.grown(spec.margin, window), (spec.refine_size,) * 2
                    self._views.setdefault(name, []).append(framing.view(labelled, window, size))

    def accuracy(self, classifier: nn.Module) -> float | None:
        """The share of right verdicts on each labelled tongue, or else the photo's reddest spot."""
        right = [(logits_of(classifier, crop).item() > 0) == label for crop, label in self._crops]
        return round(fmean(right), 6) if right else None

    @cached_property
    def _crops(self) -> list[tuple[Rgb, bool]]:
        rng, spec, crops = np.random.default_rng(0), self._spec, []
        for samples in self._sets.values():
            for labelled in map(read_reduced, _spread(samples)):
                tongue = box_around(labelled.mask)
                box = tongue or framing.reddish_window(rng, labelled)
                window = spec.classifier_window(box, frame_of(labelled.mask))
                crop = resample(labelled.pixels[window.slices], (spec.classifier_size,) * 2)
                crops.append((crop, tongue is not None))
        return crops

    def ious(self, network: nn.Module) -> dict[str, float]:
        """Each set's mean IoU in the last pass, given the labelled tongue's box."""

        def score(view: Labelled) -> float:
            found, truth = logits_of(network, view.pixels) > 0, view.mask > 127
            return iou(found if view.ignored is None else found & (view.ignored <= 127), truth)

        return {name: round(fmean(map(score, views)), 6) for name, views in self._views.items()}


@torch.no_grad()
def logits_of(network: nn.Module, pixels: Rgb) -> Logits:
    """The network's answer for one photo, in eval mode, on whichever device it is."""
    device = next(network.eval().parameters()).device
    logits: Logits = (
        network(normalise(torch.tensor(pixels[None], device=device)))[0, 0].cpu().numpy()
    )
    return logits


def _spread(samples: list[Sample]) -> list[Sample]:
    return samples[:: max(len(samples) // PHOTOS_PER_SET, 1)][:PHOTOS_PER_SET]
