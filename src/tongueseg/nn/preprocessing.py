"""From 8-bit photos to what the networks take, in training and inside exported graphs alike."""

import torch
from torch import Tensor
from torch.nn import functional as F

from tongueseg.inference.model_spec import PIXEL_MEAN, PIXEL_STD


def normalise(photos: Tensor) -> Tensor:
    """uint8 RGB (N, H, W, 3) to float (N, 3, H, W), channels last in memory."""
    mean, std = (torch.tensor(v, device=photos.device) for v in (PIXEL_MEAN, PIXEL_STD))
    # Not a subtraction and a product: in an int8 graph, those would cost a third of the time.
    return F.batch_norm(photos.permute(0, 3, 1, 2).float(), mean, std**2)
