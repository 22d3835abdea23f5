"""The boundary F1 loss, Eqs. 7 to 10."""

import torch
from torch import Tensor
from torch.nn import functional as F

BOUNDARY_WIDTH = 3  # theta
TOLERANCE = 5  # theta'
SMOOTHING = 1.0  # in pixels, so that no boundary against no boundary scores 1


def boundary_of(maps: Tensor) -> Tensor:
    """Eq. 7."""
    outside = 1 - maps
    return _spread(outside, BOUNDARY_WIDTH) - outside


def bf1_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """One minus the soft boundary F1, from logits and targets (N, 1, H, W)."""
    predicted = boundary_of(_both_classes(logits.sigmoid()))
    true = boundary_of(_both_classes((targets > 0.5).to(targets.dtype)))
    precision = _share_within(predicted, _spread(true, TOLERANCE))
    recall = _share_within(true, _spread(predicted, TOLERANCE))
    return 1 - (2 * precision * recall / (precision + recall)).mean()


def _both_classes(tongue: Tensor) -> Tensor:
    """(1, 2N, H, W), channels last: a CPU pools many channels at once, but one map at a time."""
    maps = torch.cat([tongue, 1 - tongue]).transpose(0, 1)
    return maps.contiguous(memory_format=torch.channels_last)


def _share_within(boundary: Tensor, band: Tensor) -> Tensor:
    """Eq. 9."""
    return ((boundary * band).sum((2, 3)) + SMOOTHING) / (boundary.sum((2, 3)) + SMOOTHING)


def _spread(maps: Tensor, window: int) -> Tensor:
    return F.max_pool2d(maps, window, stride=1, padding=window // 2)
