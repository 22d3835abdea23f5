"""The usual choice for this job, as a yardstick: a U-Net on a ResNet-34 encoder."""

import timm
import torch
from torch import nn
from torch.nn import functional as F

from tongueseg.nn.blocks import conv_norm_relu

DECODER = ((512 + 256, 256), (256 + 128, 128), (128 + 64, 64), (64 + 64, 32), (32, 16))


class ResNetUNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder = timm.create_model("resnet34", features_only=True)
        self.decoder = nn.ModuleList(
            conv_norm_relu(inputs, width, 3) + conv_norm_relu(width, width, 3)
            for inputs, width in DECODER
        )
        self.head = nn.Conv2d(16, 1, 3, padding=1)

    def forward(self, photos):
        *skips, maps = self.encoder(photos)
        for decode in self.decoder:
            maps = F.interpolate(maps, scale_factor=2)
            maps = decode(torch.cat([maps, skips.pop()], 1) if skips else maps)
        return self.head(maps)
