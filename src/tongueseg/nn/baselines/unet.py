"""U-Net (Ronneberger et al., 2015), with padded convolutions."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tongueseg.nn.network import Network, Outputs

WIDTHS = (64, 128, 256, 512, 1024)


def _two_convolutions(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, padding=1),
        nn.ReLU(inplace=True),
        nn.Conv2d(outputs, outputs, 3, padding=1),
        nn.ReLU(inplace=True),
    )


class UNet(Network):
    """An encoder and a decoder, joined at each resolution."""

    stride = 16

    def __init__(self) -> None:
        super().__init__()
        self.contracting = nn.ModuleList(map(_two_convolutions, (3, *WIDTHS), WIDTHS, strict=False))
        self.dropout = nn.Dropout(0.5)
        steps = list(pairwise(reversed(WIDTHS)))
        self.enlarging = nn.ModuleList(nn.ConvTranspose2d(*step, 2, stride=2) for step in steps)
        self.expanding = nn.ModuleList(_two_convolutions(*step) for step in steps)
        self.head = nn.Conv2d(WIDTHS[0], 1, 1)
        for layer in self.modules():  # without normalisation, it depends on this start
            if isinstance(layer, nn.Conv2d) and layer is not self.head:
                nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")

    def outputs(self, photos: Tensor) -> Outputs:
        skips: list[Tensor] = []
        for convolve in self.contracting:
            skips.append(convolve(F.max_pool2d(skips[-1], 2) if skips else photos))
        maps = self.dropout(skips.pop())
        for enlarge, convolve in zip(self.enlarging, self.expanding, strict=True):
            maps = convolve(torch.cat([skips.pop(), enlarge(maps)], 1))
        return Outputs(self.head(maps))
