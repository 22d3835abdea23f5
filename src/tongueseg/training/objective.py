"""One step's loss: against the labels, and against the starting network where there are none."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tongueseg.nn.blocks import resize
from tongueseg.nn.losses import HybridLoss
from tongueseg.nn.network import Outputs
from tongueseg.nn.preprocessing import normalise
from tongueseg.training.batches import Batch
from tongueseg.training.recipe import Loss

SURELY_NOT = -30.0  # a logit
REHEARSAL_WEIGHT = 0.05  # for each unit of logit


def step_loss(model: nn.Module, original: nn.Module | None, batch: Batch, terms: Loss) -> Tensor:
    """The batch's loss. Its rehearsed photos are held to the `original` network's answers."""
    photos, targets, taught = normalise(batch.photos), batch.masks[:, None] / 255, len(batch.masks)
    everything: Outputs = model(photos)
    outputs = everything.each(lambda logits: logits[:taught])
    if batch.ignored is not None:
        ignored = (batch.ignored[:, None] > 127).float()
        # As background that was answered rightly, an ignored pixel adds no loss and no gradient.
        outputs = outputs._replace(final=resize(outputs.final, targets)).each(
            lambda logits: logits.masked_fill(resize(ignored, logits) > 0.5, SURELY_NOT)
        )
        targets = targets * (1 - ignored)
    loss = HybridLoss(**dict(terms))(outputs, targets)
    if original and len(photos) > taught:
        with torch.no_grad():
            remembered = original(photos[taught:])
        answered = resize(everything.final[taught:].float(), remembered)
        loss = loss + REHEARSAL_WEIGHT * F.smooth_l1_loss(answered, remembered.float())
    return loss
