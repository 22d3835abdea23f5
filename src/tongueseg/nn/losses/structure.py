"""The structural similarity loss, Eq. 11."""

import torch
from torch import Tensor

WINDOW = 11
SIGMA = 1.5
C1, C2 = 0.01**2, 0.03**2


def ssim_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """One minus the mean SSIM of probabilities and targets (N, 1, H, W)."""
    predicted = logits.sigmoid()
    mean_p, mean_t = _local_mean(predicted), _local_mean(targets)
    squared_means = mean_p**2 + mean_t**2
    variances = _local_mean(predicted**2 + targets**2) - squared_means
    covariance = _local_mean(predicted * targets) - mean_p * mean_t
    similarity = (2 * mean_p * mean_t + C1) * (2 * covariance + C2)
    return 1 - (similarity / ((squared_means + C1) * (variances + C2))).mean()


def _local_mean(maps: Tensor) -> Tensor:
    """A zero-padded Gaussian window, as two matrix products: a CPU convolves one channel slowly."""
    return _band(maps.shape[2], maps) @ maps @ _band(maps.shape[3], maps)


def _band(length: int, like: Tensor) -> Tensor:
    offsets = torch.arange(1 - length - WINDOW, length + WINDOW, device=like.device)
    bell = torch.exp(-(offsets.to(like.dtype) ** 2) / (2 * SIGMA**2)) * (
        offsets.abs() <= WINDOW // 2
    )
    places = torch.arange(length, device=like.device)
    return (bell / bell.sum())[places[:, None] - places + len(offsets) // 2]
