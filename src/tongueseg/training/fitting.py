"""A plain training loop, for the small networks that take minutes."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from tongueseg._utils.cores import usable_cores
from tongueseg._utils.reporting import Reporter
from tongueseg.errors import DataError
from tongueseg.geometry import Pixels
from tongueseg.training.batches import worker_options
from tongueseg.training.optimisation import learning_rate
from tongueseg.training.precision import placed, precision_for
from tongueseg.training.recipe import Phase, Section

Arrays = Sequence[Pixels]
GRADIENT_LIMIT = 2


class Schedule(Section):
    """AdamW, with a warm-up into a cosine decay."""

    seed: int = Field(default=0, ge=0)
    steps: PositiveInt = 300
    batch_size: PositiveInt = 8
    learning_rate: float = Field(default=2e-4, gt=0)
    weight_decay: float = Field(default=0.05, ge=0)
    frozen_norm: bool = True  # BatchNorm keeps its statistics, as a few photos would skew them
    workers: int | None = Field(default=None, ge=0)  # processes that make samples


def fit(
    network: nn.Module,
    sample: Callable[[int], Arrays],
    loss_of: Callable[..., Tensor],
    schedule: Schedule,
    reporter: Reporter,
) -> None:
    """Train in place, on a GPU if there is one, and leave the network on the CPU in eval mode.

    `sample` makes the arrays of the sample with a given number. `loss_of` takes the network and a
    batch of each array.
    """
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    placed(network, device).train()
    for layer in network.modules() if schedule.frozen_norm else ():
        if isinstance(layer, nn.BatchNorm2d):
            layer.eval()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=schedule.weight_decay)
    phase = Phase(
        steps=schedule.steps,
        learning_rate=schedule.learning_rate,
        warmup_steps=schedule.steps // 20,
    )
    spare_cores = usable_cores() - 1 if device.type == "cuda" else 0
    batches = DataLoader(
        _Samples(sample, schedule.steps * schedule.batch_size),
        schedule.batch_size,
        **worker_options(spare_cores if schedule.workers is None else schedule.workers),
    )
    with reporter.progress("Training", schedule.steps) as advance:
        for step, batch in enumerate(batches):
            optimiser.param_groups[0]["lr"] = learning_rate(phase, step)
            with _mixed_precision(device):
                loss = loss_of(network, *(tensor.to(device) for tensor in batch))
            if not math.isfinite(loss.item()):
                raise DataError(f"training diverged at step {step}: lower the learning rate")
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), GRADIENT_LIMIT)
            optimiser.step()
            advance()
    network.cpu().eval()


@dataclass(frozen=True)
class _Samples(Dataset[Arrays]):
    sample: Callable[[int], Arrays]
    count: int

    def __getitem__(self, number: int) -> Arrays:
        return self.sample(number)

    def __len__(self) -> int:
        return self.count


def _mixed_precision(device: torch.device) -> AbstractContextManager[Any]:
    return torch.autocast(device.type, torch.bfloat16, precision_for("auto") == "bf16-mixed")
