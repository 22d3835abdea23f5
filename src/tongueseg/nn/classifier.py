"""The classifier that decides whether a crop is centred on a tongue."""

import timm
from torch import Tensor, nn

from tongueseg.nn.blocks import global_mean
from tongueseg.nn.lite import ENCODER
from tongueseg.nn.network import Network, Outputs

FEATURES = 960
UNTRAINED_LOGIT = -5.0  # below the screening threshold, so that the first mining is quick


class TongueClassifier(Network):
    """MobileNetV4-small without its wide last layer, which is half of its weights.

    In eval mode it maps normalised crops (N, 3, H, W) to one logit each, as (N, 1, 1, 1).
    """

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        encoder = timm.create_model(ENCODER, pretrained=pretrained)
        stages = [encoder.get_submodule(f"blocks.{i}") for i in range(5)]
        stem = encoder.get_submodule("conv_stem"), encoder.get_submodule("bn1")
        # They are most of a step's time, and as ImageNet left them they suit unseen things best.
        self.frozen = nn.Sequential(*stem, *stages[:2]).requires_grad_(False)
        self.features = nn.Sequential(*stages[2:])
        self.dropout = nn.Dropout(0.2)
        self.head = nn.Conv2d(FEATURES, 1, 1)
        nn.init.zeros_(self.head.weight)
        nn.init.constant_(self.head.get_parameter("bias"), UNTRAINED_LOGIT)
        for layer in self.modules():
            if isinstance(layer, nn.BatchNorm2d):
                layer.momentum = 0.03

    def outputs(self, photos: Tensor) -> Outputs:
        features = self.features(self.frozen.eval()(photos))
        return Outputs(self.head(self.dropout(global_mean(features))))

    def forward(self, photos: Tensor) -> Tensor | Outputs:
        outputs = self.outputs(photos)
        return outputs if self.training else outputs.final
