"""The hybrid loss. Logits and targets are (N, 1, H, W); targets lie in [0, 1]."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional as F

from tongueseg.nn.blocks import resize
from tongueseg.nn.losses.boundary import bf1_loss, boundary_of
from tongueseg.nn.losses.region import bce_loss, f1_loss, focal_loss
from tongueseg.nn.losses.structure import ssim_loss
from tongueseg.nn.network import Outputs

Term = Literal["bce", "f1", "bf1", "ssim"]
TERMS = {"bce": bce_loss, "f1": f1_loss, "bf1": bf1_loss, "ssim": ssim_loss}
BORDER_WEIGHT = 0.1  # DFN's lambda


@dataclass(frozen=True)
class HybridLoss:
    """Eq. 1. The defaults are the last row of Table II."""

    final: tuple[Term, ...] = ("bce", "f1", "bf1", "ssim")
    side: tuple[Term, ...] = ("bce", "f1", "bf1")
    side_weight: float = 1.0

    def __call__(self, outputs: Outputs, targets: Tensor) -> Tensor:
        """The final output is judged at the targets' size, and each side output at its own."""
        with torch.autocast(targets.device.type, enabled=False):
            targets = targets.float()
            final = resize(outputs.final.float(), targets)
            losses = [TERMS[term](final, targets) for term in self.final]
            for side in outputs.sides:
                coarse = F.interpolate(targets, side.shape[-2:], mode="area")
                losses += [self.side_weight * TERMS[t](side.float(), coarse) for t in self.side]
            for border in outputs.borders:
                logits = resize(border.float(), targets)
                losses.append(BORDER_WEIGHT * focal_loss(logits, boundary_of(targets)))
            return torch.stack(losses).sum()
