"""What every network has in common."""

from collections.abc import Callable
from typing import NamedTuple

from torch import Tensor, nn
from torch.nn import functional as F

from tongueseg.nn.blocks import resize


class Outputs(NamedTuple):
    """Logits (N, 1, h, w), each at the resolution where it arises."""

    final: Tensor
    sides: tuple[Tensor, ...] = ()
    borders: tuple[Tensor, ...] = ()  # of the tongue's edge, not its area

    def each(self, change: Callable[[Tensor], Tensor]) -> Outputs:
        """With every map changed alike."""
        return Outputs(change(self.final), *(tuple(map(change, part)) for part in self[1:]))


class Network(nn.Module):
    """Maps normalised photos (N, 3, H, W) of any size to tongue logits (N, 1, H, W).

    In training mode it returns all its `Outputs` instead.
    """

    stride = 1  # `outputs` gets sides that are multiples of this

    def outputs(self, photos: Tensor) -> Outputs:
        """What each architecture implements, from photos (N, 3, H, W)."""
        raise NotImplementedError

    def forward(self, photos: Tensor) -> Tensor | Outputs:
        if self.stride == 1:
            outputs = self.outputs(photos)
            return outputs if self.training else resize(outputs.final, photos)
        height, width = photos.shape[-2:]
        below, beside = (
            (n + self.stride - 1) // self.stride * self.stride - n for n in (height, width)
        )
        padded = F.pad(photos, (0, beside, 0, below))
        outputs = self.outputs(padded)

        def unpadded(logits: Tensor) -> Tensor:
            return resize(logits, padded)[..., :height, :width]

        if not self.training:
            return unpadded(outputs.final)
        return outputs.each(unpadded) if below or beside else outputs
