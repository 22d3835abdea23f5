"""A quick score on the held-out photos, while training."""

from statistics import fmean

import torch
from torch import nn

from tongueseg.geometry import box_around, frame_of, iou
from tongueseg.nn.preprocessing import normalise
from tongueseg.training import framing
from tongueseg.training.framing import Labelled
from tongueseg.training.recipe import Recipe
from tongueseg.training.sampling import read_reduced
from tongueseg.training.splitting import Sets

PHOTOS_PER_SET = 40


class Validator:
    """Gives each set's mean IoU in the view of the last pass, given the labelled tongue's box."""

    def __init__(self, sets: Sets, recipe: Recipe) -> None:
        spec = recipe.model_spec
        self._views: dict[str, list[Labelled]] = {}
        for name, samples in sets.items():
            tongues = [s for s in samples if s.label and s.has_tongue is not False]
            spread = tongues[:: max(len(tongues) // PHOTOS_PER_SET, 1)][:PHOTOS_PER_SET]
            for labelled in map(read_reduced, spread):
                if tongue := box_around(labelled.mask):
                    window = frame_of(labelled.mask)
                    size = spec.locate_shape(window.size)
                    if spec.refine_size:
                        window, size = tongue.grown(spec.margin, window), (spec.refine_size,) * 2
                    self._views.setdefault(name, []).append(framing.view(labelled, window, size))

    @torch.no_grad()
    def __call__(self, network: nn.Module) -> dict[str, float]:
        device = next(network.eval().parameters()).device

        def score(view: Labelled) -> float:
            photos = normalise(torch.tensor(view.pixels[None], device=device))
            found, truth = network(photos)[0, 0].cpu().numpy() > 0, view.mask > 127
            return iou(found if view.ignored is None else found & (view.ignored <= 127), truth)

        return {name: round(fmean(map(score, views)), 6) for name, views in self._views.items()}
