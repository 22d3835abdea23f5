"""A quick score on the held-out photos, while training."""

from statistics import fmean

import torch
from torch import nn

from tongueseg.evaluation.metrics import score
from tongueseg.geometry import box_around, frame_of, resample
from tongueseg.nn.preprocessing import normalise
from tongueseg.training.recipe import Recipe
from tongueseg.training.sampling import Sets, read_reduced

PHOTOS_PER_SET = 40


@torch.no_grad()
def validate(
    network: nn.Module, sets: Sets, recipe: Recipe, device: torch.device
) -> dict[str, float]:
    """Each set's mean IoU in the view of the last pass, given the labelled tongue's box."""
    spec = recipe.model_spec
    network.eval()
    scores: dict[str, list[float]] = {}
    for name, samples in sets.items():
        for sample in [sample for sample in samples if sample.mask][:PHOTOS_PER_SET]:
            pixels, mask = read_reduced(sample)
            if not (tongue := box_around(mask)):
                continue
            window = frame_of(mask)
            size = spec.locate_shape(window.size)
            if spec.refine_size:
                window, size = tongue.grown(spec.margin, window), (spec.refine_size,) * 2
            photos = torch.tensor(resample(pixels[window.slices], size)[None], device=device)
            found = network(normalise(photos))[0, 0].cpu().numpy() > 0
            truth = resample(mask[window.slices], size) > 127
            scores.setdefault(name, []).append(score(found, truth)["iou"])
    network.train()
    return {name: fmean(values) for name, values in scores.items()}
