"""ENet (Paszke et al., 2016), after its Table 1."""

from torch import Tensor, nn
from torch.nn import functional as F

from tongueseg.nn.baselines.unpooling import pool, unpool
from tongueseg.nn.blocks import conv_norm
from tongueseg.nn.network import Network, Outputs
from tongueseg.nn.split_shuffle import Downsampler


def _branch(
    projection: nn.Conv2d, middle: nn.Module, outputs: int, dropout: float
) -> nn.Sequential:
    inner = projection.out_channels
    return nn.Sequential(
        *(projection, nn.BatchNorm2d(inner), nn.PReLU(inner)),
        *(middle, nn.BatchNorm2d(inner), nn.PReLU(inner)),
        conv_norm(inner, outputs),
        nn.Dropout2d(dropout),
    )


def _square(channels: int, dilation: int = 1) -> nn.Conv2d:
    return nn.Conv2d(channels, channels, 3, padding=dilation, dilation=dilation, bias=False)


def _asymmetric(channels: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(channels, channels, (5, 1), padding=(2, 0), bias=False),
        nn.Conv2d(channels, channels, (1, 5), padding=(0, 2), bias=False),
    )


class Bottleneck(nn.Module):
    """ENet's residual block: narrow, convolve, widen."""

    def __init__(self, channels: int, middle: nn.Module, dropout: float = 0.1) -> None:
        super().__init__()
        projection = nn.Conv2d(channels, channels // 4, 1, bias=False)
        self.branch = _branch(projection, middle, channels, dropout)
        self.activation = nn.PReLU(channels)

    def forward(self, maps: Tensor) -> Tensor:
        result: Tensor = self.activation(maps + self.branch(maps))
        return result


class Downsampling(nn.Module):
    """Halves the resolution, and remembers where its maxima were."""

    def __init__(self, inputs: int, outputs: int, dropout: float) -> None:
        super().__init__()
        projection = nn.Conv2d(inputs, outputs // 4, 2, stride=2, bias=False)
        self.branch = _branch(projection, _square(outputs // 4), outputs, dropout)
        self.activation = nn.PReLU(outputs)
        self.added = outputs - inputs

    def forward(self, maps: Tensor) -> tuple[Tensor, Tensor]:
        maxima, places = pool(maps)
        return self.activation(
            self.branch(maps) + F.pad(maxima, (0, 0, 0, 0, 0, self.added))
        ), places


class Upsampling(nn.Module):
    """Doubles the resolution, by unpooling to those places."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        inner = outputs // 4
        middle = nn.ConvTranspose2d(inner, inner, 3, 2, padding=1, output_padding=1, bias=False)
        self.branch = _branch(nn.Conv2d(inputs, inner, 1, bias=False), middle, outputs, 0.1)
        self.main = conv_norm(inputs, outputs)
        self.activation = nn.PReLU(outputs)

    def forward(self, maps: Tensor, places: Tensor) -> Tensor:
        result: Tensor = self.activation(self.branch(maps) + unpool(self.main(maps), places))
        return result


def _context_stage() -> list[nn.Module]:
    middles: list[nn.Module] = []
    for first, second in ((2, 4), (8, 16)):
        middles += [_square(32), _square(32, first), _asymmetric(32), _square(32, second)]
    return [Bottleneck(128, middle) for middle in middles]


class ENet(Network):
    """Three encoder stages and two decoder stages of bottlenecks."""

    stride = 8

    def __init__(self) -> None:
        super().__init__()
        self.initial = Downsampler(3, 16, nn.PReLU(16))
        self.down1 = Downsampling(16, 64, 0.01)
        self.stage1 = nn.Sequential(*(Bottleneck(64, _square(16), 0.01) for _ in range(4)))
        self.down2 = Downsampling(64, 128, 0.1)
        self.stages2_3 = nn.Sequential(*_context_stage(), *_context_stage())
        self.up4 = Upsampling(128, 64)
        self.stage4 = nn.Sequential(*(Bottleneck(64, _square(16)) for _ in range(2)))
        self.up5 = Upsampling(64, 16)
        self.stage5 = Bottleneck(16, _square(4))
        self.head = nn.ConvTranspose2d(16, 1, 2, stride=2)

    def outputs(self, photos: Tensor) -> Outputs:
        maps, fine_places = self.down1(self.initial(photos))
        maps, coarse_places = self.down2(self.stage1(maps))
        maps = self.stage4(self.up4(self.stages2_3(maps), coarse_places))
        return Outputs(self.head(self.stage5(self.up5(maps, fine_places))))
