"""Section II-B: the Feature Fusion Amplifier Block. It returns a quarter of `width` channels."""

import torch
from torch import Tensor, nn

from tongueseg.nn.blocks import conv_norm_relu, global_mean


class FusionAmplifier(nn.Module):
    """FFAB, Fig. 6: fuses features of different levels by attention, then doubles their size."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.fuse = conv_norm_relu(inputs, width)
        self.attention = nn.Sequential(
            nn.Conv2d(width, width, 1), nn.ReLU(), nn.Conv2d(width, width, 1), nn.Sigmoid()
        )
        self.amplify = conv_norm_relu(width, width, 3).append(nn.PixelShuffle(2))

    def forward(self, features: list[Tensor]) -> Tensor:
        fused = self.fuse(torch.cat(features, 1))
        amplified: Tensor = self.amplify(fused * (1 + self.attention(global_mean(fused))))
        return amplified


class PlainFusion(nn.Module):
    """Table I's stand-in for the FFAB: concatenation, convolutions and bilinear enlargement."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            conv_norm_relu(inputs, width),
            conv_norm_relu(width, width // 4, 3),
            nn.Upsample(scale_factor=2, mode="bilinear"),
        )

    def forward(self, features: list[Tensor]) -> Tensor:
        fused: Tensor = self.layers(torch.cat(features, 1))
        return fused
