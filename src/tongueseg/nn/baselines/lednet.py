"""LEDNet (Wang et al., 2019): a split-shuffle encoder and an attention pyramid."""

from torch import Tensor, nn

from tongueseg.nn.blocks import conv_norm_relu, global_mean, resize
from tongueseg.nn.network import Network, Outputs
from tongueseg.nn.split_shuffle import stage

WIDTHS = (32, 64, 128)
DILATIONS = ((1, 1, 1), (1, 1), (1, 2, 5, 9, 2, 5, 9, 17))
PYRAMID_WIDTH = 16  # set by the published parameter count


class LEDNet(Network):
    """The lightweight encoder-decoder network."""

    stride = 8

    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.Sequential(*map(stage, (3, *WIDTHS), WIDTHS, DILATIONS, strict=False))
        self.pyramid = nn.ModuleList(
            conv_norm_relu(inputs, PYRAMID_WIDTH, kernel, stride=2)
            for inputs, kernel in ((WIDTHS[-1], 3), (PYRAMID_WIDTH, 5), (PYRAMID_WIDTH, 7))
        )
        self.attention_heads = nn.ModuleList(nn.Conv2d(PYRAMID_WIDTH, 1, 1) for _ in self.pyramid)
        self.local = nn.Conv2d(WIDTHS[-1], 1, 1)
        self.overall = nn.Conv2d(WIDTHS[-1], 1, 1)

    def outputs(self, photos: Tensor) -> Outputs:
        features = maps = self.encoder(photos)
        levels = []
        for reduce, head in zip(self.pyramid, self.attention_heads, strict=True):
            maps = reduce(maps)
            levels.append(head(maps))
        attention = levels.pop()
        for finer in reversed(levels):
            attention = finer + resize(attention, finer)
        attended = self.local(features) * resize(attention, features)
        return Outputs(attended + self.overall(global_mean(features)))
