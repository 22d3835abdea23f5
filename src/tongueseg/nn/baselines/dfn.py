"""DFN (Yu et al., 2018): a smooth network and a border network on ResNet-101."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tongueseg.nn.blocks import conv_norm_relu, global_mean, resize
from tongueseg.nn.network import Network, Outputs

STAGE_CHANNELS = (256, 512, 1024, 2048)  # at strides 4, 8, 16, 32
SMOOTH_WIDTH = 512
BORDER_WIDTH = 21


class RefinementResidual(nn.Module):
    """RRB."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.unify = nn.Conv2d(inputs, width, 1)
        self.refine = conv_norm_relu(width, width, 3).append(nn.Conv2d(width, width, 3, padding=1))

    def forward(self, maps: Tensor) -> Tensor:
        unified = self.unify(maps)
        return F.relu(unified + self.refine(unified))


class SmoothStep(nn.Module):
    """One stage's features, weighed by a Channel Attention Block and added to the coarser."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.before = RefinementResidual(inputs, SMOOTH_WIDTH)
        self.attention = nn.Sequential(
            nn.Conv2d(2 * SMOOTH_WIDTH, SMOOTH_WIDTH, 1),
            nn.ReLU(),
            nn.Conv2d(SMOOTH_WIDTH, SMOOTH_WIDTH, 1),
            nn.Sigmoid(),
        )
        self.after = RefinementResidual(SMOOTH_WIDTH, SMOOTH_WIDTH)

    def forward(self, features: Tensor, coarser: Tensor) -> Tensor:
        fine, coarse = self.before(features), resize(coarser, features)
        weights = self.attention(torch.cat([global_mean(fine), global_mean(coarse)], 1))
        result: Tensor = self.after(fine * weights + coarse)
        return result


class BorderNetwork(nn.Module):
    """Finds the edge from the finest stage up. It only shapes the encoder during training."""

    def __init__(self) -> None:
        super().__init__()
        self.before = nn.ModuleList(RefinementResidual(c, BORDER_WIDTH) for c in STAGE_CHANNELS)
        self.after = nn.ModuleList(
            RefinementResidual(BORDER_WIDTH, BORDER_WIDTH) for _ in STAGE_CHANNELS[1:]
        )
        self.head = nn.Conv2d(BORDER_WIDTH, 1, 1)

    def forward(self, stages: list[Tensor]) -> Tensor:
        maps, *coarser = (refine(s) for refine, s in zip(self.before, stages, strict=True))
        for refine, features in zip(self.after, coarser, strict=True):
            maps = refine(maps + resize(features, maps))
        logits: Tensor = self.head(maps)
        return logits


class DFN(Network):
    """The discriminative feature network, with its border outputs."""

    stride = 32

    def __init__(self) -> None:
        super().__init__()
        self.encoder = timm.create_model("resnet101", features_only=True, out_indices=(1, 2, 3, 4))
        self.overall = nn.Sequential(nn.Conv2d(STAGE_CHANNELS[-1], SMOOTH_WIDTH, 1), nn.ReLU())
        self.smooth = nn.ModuleList(map(SmoothStep, reversed(STAGE_CHANNELS)))
        self.heads = nn.ModuleList(nn.Conv2d(SMOOTH_WIDTH, 1, 1) for _ in STAGE_CHANNELS)
        self.border = BorderNetwork()

    def outputs(self, photos: Tensor) -> Outputs:
        stages = self.encoder(photos)
        maps, logits = self.overall(global_mean(stages[-1])), []
        for step, head, features in zip(self.smooth, self.heads, reversed(stages), strict=True):
            maps = step(features, maps)
            logits.append(head(maps))
        borders = (self.border(stages),) if self.training else ()
        return Outputs(logits[-1], tuple(logits[:-1]), borders)
