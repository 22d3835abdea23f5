"""Training losses. Logits and targets are (N, 1, H, W); targets lie in [0, 1]."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

SIDE_WEIGHT = 0.3


def f1_loss(probabilities: Tensor, targets: Tensor) -> Tensor:
    """One minus the soft F1 of each photo, averaged. An empty answer to an empty mask costs 0."""
    overlap = (probabilities * targets).mean((1, 2, 3))
    total = (probabilities + targets).mean((1, 2, 3))
    smoothing = 2e-4  # a share of the frame, so that it means the same at every resolution
    return (1 - (2 * overlap + smoothing) / (total + smoothing)).mean()


def region_loss(logits: Tensor, targets: Tensor) -> Tensor:
    logits = logits.float()
    return F.binary_cross_entropy_with_logits(logits, targets) + f1_loss(logits.sigmoid(), targets)


def supervised_loss(outputs: Sequence[Tensor], targets: Tensor) -> Tensor:
    """BCE plus F1 on the final output, at the targets' size, and on each side output at its own."""
    final, *sides = outputs
    losses = [region_loss(F.interpolate(final, targets.shape[-2:], mode="bilinear"), targets)]
    for side in sides:
        coarse_targets = F.interpolate(targets, side.shape[-2:], mode="area")
        losses.append(SIDE_WEIGHT * region_loss(side, coarse_targets))
    return torch.stack(losses).sum()
