"""The network that grades cracks and tooth marks."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tongueseg.nn.blocks import conv_norm, conv_norm_relu, resize
from tongueseg.nn.encoder import ENCODER_CHANNELS, encoder_parts

SIGNS, STEPS = 2, 2  # a step is from one grade to the next
FEATURES, MAP_CHANNELS = 256, 32


class SignsNetwork(nn.Module):
    """Maps normalised crops of upright tongues (N, 3, H, W) to two tensors of logits.

    The grades (N, sign, step) say "at least light" and "severe", for cracks and tooth marks.
    The maps (N, sign, H / 8, W / 8) say where each sign is.
    """

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        self.stem, self.stages = encoder_parts(4, pretrained)
        self.features = conv_norm_relu(ENCODER_CHANNELS[3], FEATURES)
        self.grades = nn.Sequential(nn.Dropout(0.2), nn.Linear(2 * FEATURES, SIGNS * STEPS))
        self.fine, self.coarse = (conv_norm(ENCODER_CHANNELS[i], MAP_CHANNELS) for i in (1, 2))
        self.maps = nn.Conv2d(MAP_CHANNELS, SIGNS, 3, padding=1)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        levels = [self.stem(crops)]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        features = self.features(levels[4])
        # The maximum finds one short crack; the mean tells it from many.
        pooled = torch.cat([features.mean((2, 3)), features.amax((2, 3))], 1)
        fine = self.fine(levels[2])
        maps = self.maps(F.relu(fine + resize(self.coarse(levels[3]), fine)))
        return self.grades(pooled).unflatten(1, (SIGNS, STEPS)), maps
