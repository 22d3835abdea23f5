"""A large, slow network that labels photos for the small one: DINOv2 with a decoder for edges."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tongueseg.nn.blocks import conv_norm_relu
from tongueseg.nn.lite import Fusion
from tongueseg.nn.network import Network, Outputs

ENCODER = "vit_small_patch14_dinov2.lvd142m"
PATCHES, PATCH_SIZE, TOKEN_CHANNELS = 24, 14, 384
TAPPED_BLOCKS = (3, 7, 11)
CHANNELS = (32, 64, 96, 192)  # at strides 2, 4 and 8, and of the patches
ENCODER_PACE = 0.06  # any faster, and it forgets what it knew


class Teacher(Network):
    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        self.encoder = timm.create_model(
            ENCODER, pretrained=pretrained, img_size=PATCHES * PATCH_SIZE, drop_path_rate=0.1
        )
        self.from_tokens = conv_norm_relu(TOKEN_CHANNELS * len(TAPPED_BLOCKS), CHANNELS[3])
        self.details = nn.ModuleList(
            nn.Sequential(
                conv_norm_relu(inputs, width, 3, stride=2), conv_norm_relu(width, width, 3)
            )
            for inputs, width in zip((3, *CHANNELS), CHANNELS[:3], strict=False)
        )
        self.fusions = nn.ModuleList(
            Fusion(CHANNELS[i + 1], CHANNELS[i], CHANNELS[i], dense=True) for i in (2, 1, 0)
        )
        self.head = nn.Conv2d(CHANNELS[0], 1, 3, padding=1)

    def pace(self, parameter: str) -> float:
        return ENCODER_PACE if parameter.startswith("encoder.") else 1

    def outputs(self, photos: Tensor) -> Outputs:
        # At one size, so that its position embeddings need no resampling.
        square = F.interpolate(photos, PATCHES * PATCH_SIZE, mode="bilinear")
        tokens = self.encoder.forward_intermediates(  # type: ignore[operator]
            square, indices=TAPPED_BLOCKS, norm=True, intermediates_only=True
        )
        decoded, skips = self.from_tokens(torch.cat(tokens, 1)), [photos]
        for detail in self.details:
            skips.append(detail(skips[-1]))
        for fusion in self.fusions:
            decoded = fusion(decoded, skips.pop())
        return Outputs(self.head(decoded))
