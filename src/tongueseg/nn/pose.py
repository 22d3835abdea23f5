"""The network that sees how a tongue lies in its face."""

from torch import Tensor, nn

from tongueseg.nn.blocks import conv_norm_relu
from tongueseg.nn.encoder import ENCODER_CHANNELS, encoder_parts

CHANNELS, STRIDE = 24, 16


class PoseNetwork(nn.Module):
    """Maps normalised wide crops (N, 3, size, size), centred on a tongue, to two tensors of logits.

    They are for each direction of the tip (N, directions), and for "inside the mouth" and "seen
    from the side" (N, 2).
    """

    def __init__(self, size: int, directions: int, pretrained: bool = False) -> None:
        super().__init__()
        stem, stages = encoder_parts(3, pretrained)
        self.features = nn.Sequential(stem, *stages, conv_norm_relu(ENCODER_CHANNELS[2], CHANNELS))
        # Not pooled: what matters is where the lips and the nose are.
        cells = CHANNELS * (size // STRIDE) ** 2
        self.summary = nn.Sequential(nn.Flatten(), nn.Linear(cells, 64), nn.ReLU())
        self.directions, self.faults = nn.Linear(64, directions), nn.Linear(64, 2)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        summary = self.summary(self.features(crops))
        return self.directions(summary), self.faults(summary)
