"""The signs network's loss."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tongueseg.nn.preprocessing import normalise

SMOOTHING = 0.01  # of the targets, which keeps the scores apart at both ends of their range
CONSISTENCY, MAP_WEIGHT = 0.03, 0.3
PAINTED_LEVEL = 24  # of 255: a cell of the map with this much groove in it is cracked
PEAK_CELLS = (0, 6, 30)  # for each grade: how many cells of a map must show the sign


def signs_loss(
    network: nn.Module, crops: Tensor, painted: Tensor, levels: Tensor, weights: Tensor
) -> Tensor:
    """From a batch of `SignSamples`."""
    grades, maps = (logits.float() for logits in network(normalise(crops.flatten(0, 1))))
    levels, weights = (tensor.repeat_interleave(2, dim=0) for tensor in (levels, weights))
    targets = torch.stack([levels >= 1, levels >= 2], -1).float().clamp(SMOOTHING, 1 - SMOOTHING)
    errors = F.binary_cross_entropy_with_logits(grades, targets, reduction="none").mean(-1)
    # Two crops of one tongue should get one grade.
    disagreement = F.mse_loss(grades[0::2], grades[1::2])
    errors = errors + MAP_WEIGHT * _map_errors(maps, levels)
    painting = _painted_error(maps[:, 0], painted.flatten(0, 1))
    return (weights * errors).mean() + CONSISTENCY * disagreement + MAP_WEIGHT * painting


def _map_errors(maps: Tensor, levels: Tensor) -> Tensor:
    """Grades alone teach the maps: a sign's strongest cells are on, and most cells are off."""
    ranked = maps.flatten(2).sort(descending=True).values
    rank = torch.arange(ranked.shape[-1], device=maps.device)
    peaks = torch.tensor(PEAK_CELLS, device=maps.device)[levels][..., None]
    on, off = rank < peaks, rank >= 6 * peaks
    first_off = off & (rank < 6 * peaks + 10)

    def mean(errors: Tensor, where: Tensor) -> Tensor:
        return (errors * where).sum(-1) / where.sum(-1).clamp(min=1)

    lit = F.softplus(ranked)
    return mean(F.softplus(-ranked), on) + mean(lit, off) + 0.5 * mean(lit, first_off)


def _painted_error(cracks: Tensor, painted: Tensor) -> Tensor:
    has_any = painted.amax((1, 2), keepdim=True) > 0
    targets = (painted / PAINTED_LEVEL).clamp(max=1)
    errors = F.binary_cross_entropy_with_logits(cracks, targets, 1 + 2 * targets, reduction="none")
    return (errors * has_any).mean((1, 2)).sum() / has_any.sum().clamp(min=1)
