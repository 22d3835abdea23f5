"""Max-pooling that remembers where each maximum was, for SegNet and ENet."""

import torch
from torch import Tensor
from torch.nn import functional as F


def pool(maps: Tensor) -> tuple[Tensor, Tensor]:
    """The 2x2 maxima, and their places."""
    maxima, places = F.max_pool2d(maps, 2, return_indices=True)
    return maxima, places


def unpool(maps: Tensor, places: Tensor) -> Tensor:
    """Each value at its remembered place, and zeros elsewhere. `max_unpool2d` fails to export."""
    batch, channels, height, width = maps.shape
    spread = maps.new_zeros(batch, channels, 4 * height * width)
    spread = spread.scatter(2, places.flatten(2), maps.flatten(2))
    return spread.view(batch, channels, 2 * height, 2 * width).contiguous(
        memory_format=torch.channels_last
    )
