"""The classifier that decides whether a crop is centred on a tongue."""

from torch import Tensor, nn

from tongueseg.nn.blocks import global_mean
from tongueseg.nn.encoder import ENCODER_CHANNELS, encoder_parts
from tongueseg.nn.network import Network, Outputs

UNTRAINED_LOGIT = -5.0  # below the screening threshold, so that the first mining is quick


class TongueClassifier(Network):
    """MobileNetV4-small without its wide last layer, which is half of its weights.

    In eval mode it maps normalised crops (N, 3, H, W) to one logit each, as (N, 1, 1, 1).
    """

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        stem, (first, second, *later) = encoder_parts(5, pretrained)
        # They are most of a step's time, and as ImageNet left them they suit unseen things best.
        self.frozen = nn.Sequential(*stem, first, second).requires_grad_(False)
        self.features = nn.Sequential(*later)
        self.dropout = nn.Dropout(0.2)
        self.head = nn.Conv2d(ENCODER_CHANNELS[4], 1, 1)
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
