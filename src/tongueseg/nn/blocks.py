"""Small parts that several networks share."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def conv_norm(
    inputs: int, outputs: int, kernel: int = 1, groups: int = 1, stride: int = 1
) -> nn.Sequential:
    """A padded convolution, then BatchNorm."""
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
    )


def conv_norm_relu(
    inputs: int, outputs: int, kernel: int = 1, groups: int = 1, stride: int = 1
) -> nn.Sequential:
    """`conv_norm`, then ReLU."""
    return conv_norm(inputs, outputs, kernel, groups, stride).append(nn.ReLU(inplace=True))


def resize(maps: Tensor, like: Tensor) -> Tensor:
    """Bilinearly, to the height and width of `like`."""
    return F.interpolate(maps, size=like.shape[-2:], mode="bilinear", align_corners=False)


def global_mean(maps: Tensor) -> Tensor:
    """From (N, C, H, W) to (N, C, 1, 1)."""
    return maps.mean((2, 3), keepdim=True)


def interleave(parts: list[Tensor]) -> Tensor:
    """Concatenate so that channel k of every part lies together, channels last in memory."""
    stacked = torch.stack([part.permute(0, 2, 3, 1) for part in parts], dim=-1)
    return stacked.flatten(3).permute(0, 3, 1, 2)
