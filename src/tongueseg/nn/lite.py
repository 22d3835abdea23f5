"""bghnet-lite: BGHNet's gated context and coarse-to-fine fusion on a small pretrained encoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tongueseg.nn.blocks import conv_norm, global_mean, resize
from tongueseg.nn.encoder import ENCODER_CHANNELS, encoder_parts
from tongueseg.nn.network import Network, Outputs

DECODER_CHANNELS = (32, 48, 64, 96)  # at strides 4, 8, 16, 32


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
        summary = self.summary(global_mean(features))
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


class BGHNetLite(Network):
    """The shipped segmentation network: 1.2 million parameters."""

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        self.stem, self.stages = encoder_parts(4, pretrained)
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

    def outputs(self, photos: Tensor) -> Outputs:
        """The final logits at stride 2, and side outputs at strides 8 and 16."""
        decoded = self.decode(photos)
        sides = (head(maps) for head, maps in zip(self.side_heads, decoded[1:3], strict=True))
        return Outputs(self.head(decoded[0]), tuple(sides))
