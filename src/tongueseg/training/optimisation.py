"""Optimisers and learning rate schedules."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from tongueseg.training.recipe import Phase, Recipe

MOMENTUM = 0.9
POLY_POWER = 0.9


def learning_rate(phase: Phase, step: int) -> float:
    """A linear warm-up into a decay to zero."""
    warmth, done = min((step + 1) / (phase.warmup_steps + 1), 1), step / phase.steps
    if phase.schedule == "poly":
        return phase.learning_rate * warmth * math.pow(1 - done, POLY_POWER)
    return phase.learning_rate * warmth * (1 + math.cos(math.pi * done)) / 2


def make_optimiser(
    network: nn.Module, recipe: Recipe, saved: dict[int, dict[str, Tensor]]
) -> torch.optim.Optimizer:
    """The recipe's optimiser, in the state that a checkpoint saved."""
    optimiser: torch.optim.Optimizer
    if recipe.optimiser == "sgd":
        optimiser = torch.optim.SGD(
            network.parameters(), momentum=MOMENTUM, weight_decay=recipe.weight_decay, fused=True
        )
    else:
        groups: list[dict[str, Any]] = [
            {"params": [p for p in network.parameters() if p.ndim > 1]},
            {"params": [p for p in network.parameters() if p.ndim <= 1], "weight_decay": 0},
        ]
        optimiser = torch.optim.AdamW(
            groups, betas=(MOMENTUM, 0.99), weight_decay=recipe.weight_decay, fused=True
        )
    optimiser.load_state_dict(optimiser.state_dict() | {"state": saved})
    # The fused step pairs elements by their place in memory, and checkpoints do not keep layouts.
    for parameter, state in optimiser.state.items():
        for name, tensor in state.items():
            if tensor.ndim:
                state[name] = torch.empty_like(parameter).copy_(tensor)
    return optimiser
