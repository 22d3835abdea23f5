"""From 8-bit photos to what the networks take, in training and inside exported graphs alike."""

import torch
from torch import Tensor

from tongueseg.model_spec import PIXEL_MEAN, PIXEL_STD


def normalise(photos: Tensor) -> Tensor:
    """uint8 RGB (N, H, W, 3) to float (N, 3, H, W), channels last in memory."""
    mean = torch.tensor(PIXEL_MEAN, device=photos.device).view(1, 3, 1, 1)
    std = torch.tensor(PIXEL_STD, device=photos.device).view(1, 3, 1, 1)
    return (photos.permute(0, 3, 1, 2).float() - mean) * (1 / std)
