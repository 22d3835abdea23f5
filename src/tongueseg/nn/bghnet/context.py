"""Section II-A: the Global Refinement Block and the Context Guidance Module."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from tongueseg.nn.blocks import conv_norm_relu, global_mean, interleave, resize

PYRAMID_WIDTH = 1024  # set by the paper's parameter count; cheap, since the maps are pooled
SLICE_GROUPS = 4


class GlobalRefinement(nn.Module):
    """GRB, Fig. 5(a): weighs each channel by what the whole map shows."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.weigh = nn.Conv2d(channels, channels, 1)

    def forward(self, maps: Tensor) -> Tensor:
        return maps * torch.sigmoid(self.weigh(global_mean(maps)))


def pool_to(maps: Tensor, cells: int) -> Tensor:
    """Adaptive average pooling, as products that ONNX can express for any input size."""

    def averaging(length: int) -> Tensor:
        cell = torch.arange(cells, device=maps.device)[:, None]
        pixel = torch.arange(length, device=maps.device)
        covered = ((pixel + 1) * cells > cell * length) & (pixel * cells < (cell + 1) * length)
        return covered.to(maps.dtype) / covered.sum(1, keepdim=True).to(maps.dtype)

    return averaging(maps.shape[2]) @ maps @ averaging(maps.shape[3]).T


class PooledBranch(nn.Module):
    """One level of the Pyramid Pooling Module."""

    def __init__(self, channels: int, cells: int) -> None:
        super().__init__()
        self.cells = cells
        # On a 1x1 map, a 3x3 kernel's rim would be idle, and BatchNorm fails in a batch of one.
        self.layers = nn.Sequential(
            *(
                nn.Sequential(nn.Conv2d(inputs, outputs, 1), nn.ReLU())
                if cells == 1
                else conv_norm_relu(inputs, outputs, 3)
                for inputs, outputs in ((channels, PYRAMID_WIDTH), (PYRAMID_WIDTH, channels))
            )
        )

    def forward(self, maps: Tensor) -> Tensor:
        # In any other layout, each step would copy the large kernels to match.
        pooled = pool_to(maps, self.cells).contiguous(memory_format=torch.channels_last)
        return resize(self.layers(pooled), maps)


class SlicedConcatenation(nn.Module):
    """SC, Fig. 5(b): channel k of every branch side by side, a group convolution, a shuffle."""

    def __init__(self, channels: int, branches: int) -> None:
        super().__init__()
        self.fuse = conv_norm_relu(branches * channels, channels, groups=SLICE_GROUPS)

    def forward(self, branches: list[Tensor]) -> Tensor:
        return interleave(list(self.fuse(interleave(branches)).chunk(SLICE_GROUPS, dim=1)))


class ContextGuidance(nn.Module):
    """CGM, Fig. 5(c): the coarsest features to global context at 1, 2, 4 and 8 times their size."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        channels = widths[0]
        self.pooling = nn.ModuleList(PooledBranch(channels, cells) for cells in (1, 3, 5))
        self.concatenation = SlicedConcatenation(channels, 1 + len(self.pooling))
        self.feature_pyramid = nn.ModuleList(
            conv_norm_relu(channels, width * 4**level).append(nn.PixelShuffle(2**level))
            for level, width in enumerate(widths)
        )

    def forward(self, maps: Tensor) -> list[Tensor]:
        context = self.concatenation([maps, *(branch(maps) for branch in self.pooling)])
        return [level(context) for level in self.feature_pyramid]
