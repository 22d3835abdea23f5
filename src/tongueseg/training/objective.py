"""One step's loss: against the labels, and against the starting network where there are none."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tongueseg.geometry import Pixels
from tongueseg.nn.blocks import resize
from tongueseg.nn.losses import HybridLoss
from tongueseg.nn.network import Outputs
from tongueseg.nn.preprocessing import normalise
from tongueseg.training.framing import Labelled
from tongueseg.training.recipe import Loss

SURELY_NOT = -30.0  # a logit
REHEARSAL_WEIGHT = 0.05  # for each unit of logit


def step_loss(
    model: nn.Module,
    teacher: nn.Module | None,
    batch: Sequence[Labelled],
    oddities: Sequence[Pixels],
    terms: Loss,
    device: torch.device,
) -> Tensor:
    def stack(arrays: Sequence[Pixels]) -> Tensor:
        return torch.from_numpy(np.stack(arrays)).to(device)

    photos = normalise(stack([*(sample.pixels for sample in batch), *oddities]))
    everything: Outputs = model(photos)
    outputs = everything.each(lambda logits: logits[: len(batch)])
    targets = stack([sample.mask for sample in batch])[:, None] / 255
    if any(sample.ignored is not None for sample in batch):
        voids = [s.mask * 0 if s.ignored is None else s.ignored for s in batch]
        ignored = (stack(voids)[:, None] > 127).float()
        # As background that was answered rightly, an ignored pixel adds no loss and no gradient.
        outputs = outputs._replace(final=resize(outputs.final, targets)).each(
            lambda logits: logits.masked_fill(resize(ignored, logits) > 0.5, SURELY_NOT)
        )
        targets = targets * (1 - ignored)
    loss = HybridLoss(**dict(terms))(outputs, targets)
    if teacher and oddities:
        with torch.no_grad():
            remembered = teacher(photos[len(batch) :])
        answered = resize(everything.final[len(batch) :].float(), remembered)
        loss = loss + REHEARSAL_WEIGHT * F.smooth_l1_loss(answered, remembered.float())
    return loss
