"""SegNet (Badrinarayanan et al., 2017): VGG-16's convolutions, mirrored, joined by unpooling."""

from itertools import groupby, pairwise

import torchvision
from torch import Tensor, nn

from tongueseg.nn.baselines.unpooling import pool, unpool
from tongueseg.nn.blocks import conv_norm_relu
from tongueseg.nn.network import Network, Outputs

DECODER_WIDTHS = (
    (512, 512, 512, 512),
    (512, 512, 512, 256),
    (256, 256, 256, 128),
    (128, 128, 64),
    (64, 64),
)


class SegNet(Network):
    """An encoder, and a decoder that unpools by the encoder's indices."""

    stride = 32

    def __init__(self) -> None:
        super().__init__()
        vgg = torchvision.models.vgg.make_layers(torchvision.models.vgg.cfgs["D"], batch_norm=True)
        runs = groupby(vgg, lambda layer: isinstance(layer, nn.MaxPool2d))
        self.encoder = nn.ModuleList(nn.Sequential(*run) for pools, run in runs if not pools)
        self.decoder = nn.ModuleList(
            nn.Sequential(*(conv_norm_relu(*step, 3) for step in pairwise(widths)))
            for widths in DECODER_WIDTHS
        )
        self.head = nn.Conv2d(64, 1, 3, padding=1)

    def outputs(self, photos: Tensor) -> Outputs:
        maps, remembered = photos, []
        for encode in self.encoder:
            maps, places = pool(encode(maps))
            remembered.append(places)
        for decode in self.decoder:
            maps = decode(unpool(maps, remembered.pop()))
        return Outputs(self.head(maps))
