"""Losses on pixels and on the whole map."""

from torch import Tensor
from torch.nn import functional as F

F1_SMOOTHING = 2e-4  # a share of the frame, so that it means the same at every resolution


def bce_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Eq. 4, as a mean over pixels so that it weighs as much as the other terms."""
    return F.binary_cross_entropy_with_logits(logits, targets)


def f1_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Eqs. 5 and 6, for each photo. An empty answer to an empty mask costs 0."""
    probabilities = logits.sigmoid()
    overlap = (probabilities * targets).mean((1, 2, 3))
    total = (probabilities + targets).mean((1, 2, 3))
    return (1 - (2 * overlap + F1_SMOOTHING) / (total + F1_SMOOTHING)).mean()


def focal_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """BCE that discounts the easy pixels, with gamma 2, for DFN's border network."""
    errors = F.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    return ((logits.sigmoid() - targets) ** 2 * errors).mean()
