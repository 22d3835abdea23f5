"""MobileNetV4-small, on which all the shipped networks are built."""

import timm
from torch import nn

ENCODER = "mobilenetv4_conv_small.e2400_r224_in1k"
ENCODER_CHANNELS = (32, 64, 96, 128, 960)  # of its stages, at strides 4, 8, 16, 32 and 32


def encoder_parts(stages: int, pretrained: bool) -> tuple[nn.Sequential, nn.ModuleList]:
    """Its stem and its first `stages` stages. `pretrained` downloads ImageNet weights."""
    encoder = timm.create_model(ENCODER, pretrained=pretrained)
    stem = nn.Sequential(encoder.get_submodule("conv_stem"), encoder.get_submodule("bn1"))
    return stem, nn.ModuleList(encoder.get_submodule(f"blocks.{i}") for i in range(stages))
