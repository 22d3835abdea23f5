"""LEDNet's encoder units (Wang et al., 2019), from which BGHNet's backbone is built too."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tongueseg.nn.blocks import interleave


class Downsampler(nn.Module):
    """Halves the resolution: a strided convolution beside a max-pool."""

    def __init__(self, inputs: int, outputs: int, activation: nn.Module | None = None) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs - inputs, 3, stride=2, padding=1, bias=False)
        self.finish = nn.Sequential(nn.BatchNorm2d(outputs), activation or nn.ReLU(inplace=True))

    def forward(self, maps: Tensor) -> Tensor:
        convolved = self.conv(maps)
        joined = torch.cat([convolved, F.max_pool2d(maps, 2).to(convolved.dtype)], 1)
        result: Tensor = self.finish(joined)
        return result


class SplitShuffle(nn.Module):
    """SS-nbt: each half of the channels runs its own factorised convolutions."""

    def __init__(self, channels: int, dilation: int = 1) -> None:
        super().__init__()
        self.halves = nn.ModuleList(
            nn.Sequential(
                *_factorised(channels // 2, kernels, 1),
                nn.ReLU(inplace=True),
                *_factorised(channels // 2, kernels, dilation),
            )
            for kernels in (((3, 1), (1, 3)), ((1, 3), (3, 1)))
        )

    def forward(self, maps: Tensor) -> Tensor:
        halves = zip(self.halves, maps.chunk(2, dim=1), strict=True)
        return F.relu(interleave([branch(half) + half for branch, half in halves]))


def stage(inputs: int, outputs: int, dilations: Sequence[int]) -> nn.Sequential:
    """A downsampler, then one SS-nbt for each dilation."""
    units = (SplitShuffle(outputs, dilation) for dilation in dilations)
    return nn.Sequential(Downsampler(inputs, outputs), *units)


def _factorised(
    channels: int, kernels: Sequence[tuple[int, int]], dilation: int
) -> list[nn.Module]:
    def conv(kernel: tuple[int, int], bias: bool) -> nn.Conv2d:
        padding = dilation * (kernel[0] // 2), dilation * (kernel[1] // 2)
        return nn.Conv2d(channels, channels, kernel, 1, padding, dilation, bias=bias)

    first, second = kernels
    return [conv(first, True), nn.ReLU(inplace=True), conv(second, False), nn.BatchNorm2d(channels)]
