"""bghnet-lite: BGHNet's gated context and coarse-to-fine fusion on a small pretrained encoder."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional as F

ENCODER = "mobilenetv4_conv_small.e2400_r224_in1k"
ENCODER_CHANNELS = (32, 64, 96, 128)  # strides 4, 8, 16, 32
DECODER_CHANNELS = (32, 48, 64, 96)


def conv_norm(inputs: int, outputs: int, kernel: int = 1, groups: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
    )


def resize(maps: Tensor, like: Tensor) -> Tensor:
    return F.interpolate(maps, size=like.shape[-2:], mode="bilinear", align_corners=False)


class GatedContext(nn.Module):
    """Scales and shifts the coarsest features by what the whole frame shows."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.local = conv_norm(inputs, outputs)
        # No BatchNorm here: it fails on a 1x1 map in a batch of one.
        self.summary = nn.Sequential(nn.Conv2d(inputs, outputs, 1), nn.ReLU())
        self.gate = nn.Conv2d(outputs, outputs, 1)
        self.shift = nn.Conv2d(outputs, outputs, 1)

    def forward(self, features: Tensor) -> Tensor:
        summary = self.summary(features.mean((2, 3), keepdim=True))
        return F.relu(
            self.local(features) * torch.sigmoid(self.gate(summary)) + self.shift(summary)
        )


class Fusion(nn.Module):
    """Adds coarse decoder features to the encoder's finer ones, and mixes them."""

    def __init__(self, coarse: int, fine: int, outputs: int, dense: bool) -> None:
        super().__init__()
        self.from_coarse = conv_norm(coarse, outputs)
        self.from_fine = conv_norm(fine, outputs)
        self.mix = (
            conv_norm(outputs, outputs, 3)
            if dense
            else nn.Sequential(conv_norm(outputs, outputs, 5, outputs), conv_norm(outputs, outputs))
        )

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        merged = F.relu(resize(self.from_coarse(coarse), fine) + self.from_fine(fine))
        return F.relu(self.mix(merged))


class BGHNetLite(nn.Module):
    """Maps normalised photos (N, 3, H, W) to tongue logits (N, 1, H, W).

    In training mode it returns a list: the final logits at stride 2, then the side outputs
    at strides 8 and 16.
    """

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        encoder = timm.create_model(ENCODER, pretrained=pretrained)
        self.stem = nn.Sequential(encoder.get_submodule("conv_stem"), encoder.get_submodule("bn1"))
        self.stages = nn.ModuleList(encoder.get_submodule(f"blocks.{i}") for i in range(4))
        self.context = GatedContext(ENCODER_CHANNELS[3], DECODER_CHANNELS[3])
        self.fusions = nn.ModuleList(
            Fusion(DECODER_CHANNELS[i + 1], ENCODER_CHANNELS[i], DECODER_CHANNELS[i], dense=i == 0)
            for i in (2, 1, 0)
        )
        self.side_heads = nn.ModuleList(nn.Conv2d(DECODER_CHANNELS[i], 1, 1) for i in (1, 2))
        self.head = nn.Sequential(nn.Conv2d(DECODER_CHANNELS[0], 4, 1), nn.PixelShuffle(2))
        for layer in self.modules():
            if isinstance(layer, nn.BatchNorm2d):
                layer.momentum = 0.03  # batches of mixed views differ too much for the usual 0.1

    def decode(self, photos: Tensor) -> list[Tensor]:
        """Decoder features at strides 4, 8, 16 and 32."""
        features = self.stem(photos)
        skips = []
        for stage in self.stages:
            features = stage(features)
            skips.append(features)
        decoded = [self.context(skips.pop())]
        for fusion in self.fusions:
            decoded.insert(0, fusion(decoded[0], skips.pop()))
        return decoded

    def forward(self, photos: Tensor) -> Tensor | list[Tensor]:
        decoded = self.decode(photos)
        logits = self.head(decoded[0])
        if not self.training:
            return resize(logits, photos)
        sides = [head(maps) for head, maps in zip(self.side_heads, decoded[1:3], strict=True)]
        return [logits, *sides]
