"""Samples gathered into batches: by threads on a CPU, by processes that run ahead of a GPU."""

import sys
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from lightning_fabric import Fabric
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from tongueseg._utils.cores import usable_cores
from tongueseg.geometry import Pixels
from tongueseg.training.augment.framing import Labelled
from tongueseg.training.crops import CropStream
from tongueseg.training.recipe import Phase
from tongueseg.training.sampling import SampleStream


class Batch(NamedTuple):
    """One step's samples, for one process."""

    photos: Tensor  # uint8 (N, H, W, 3); those past the last mask are rehearsed
    masks: Tensor  # uint8 (n, H, W)
    ignored: Tensor | None  # likewise

    @classmethod
    def of(cls, samples: Sequence[Labelled], rehearsed: Sequence[Pixels] = ()) -> Batch:
        """From samples of one size."""
        ignored = None
        if any(sample.ignored is not None for sample in samples):
            ignored = _stack([s.mask * 0 if s.ignored is None else s.ignored for s in samples])
        photos = _stack([*(sample.pixels for sample in samples), *rehearsed])
        return cls(photos, _stack([sample.mask for sample in samples]), ignored)

    def to(self, device: torch.device) -> Batch:
        """On another device."""
        moved: list[Any] = [t if t is None else t.to(device, non_blocking=True) for t in self]
        return Batch(*moved)


def _stack(arrays: Sequence[Pixels]) -> Tensor:
    return torch.from_numpy(np.stack(arrays))


def batches(
    stream: SampleStream | CropStream, phase: Phase, first_step: int, fabric: Fabric
) -> Generator[Batch]:
    """This process's part of each step's batch, from `first_step` on."""
    recipe = stream.pool.recipe
    part = _Part(stream, phase, recipe.batch_size, fabric.global_rank, fabric.world_size)
    steps, on_cuda = range(first_step, recipe.steps), fabric.device.type == "cuda"
    spare_cores = max(usable_cores() // recipe.processes - 1, 0) if on_cuda else 0
    if workers := spare_cores if recipe.workers is None else recipe.workers:
        stream.pool.fill_cache()  # forked workers then share one copy
        yield from DataLoader(
            part,
            batch_size=None,
            sampler=steps,
            pin_memory=on_cuda,
            **worker_options(workers),
        )
    else:
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            yield from (part.gather(step, pool.map) for step in steps)


@dataclass(frozen=True)
class _Part(Dataset[Batch]):
    """One process's part of each step's batch."""

    stream: SampleStream | CropStream
    phase: Phase
    batch_size: int  # over all processes
    rank: int
    processes: int

    def __getitem__(self, step: int) -> Batch:
        return self.gather(step, map)

    def gather(self, step: int, mapped: Callable[..., Any]) -> Batch:
        first, end = step * self.batch_size, (step + 1) * self.batch_size
        numbers = range(first + self.rank, end, self.processes)
        phase = self.phase.at_step(step)
        taught = max(len(numbers) - round(phase.rehearsed * len(numbers)), 1)
        samples = [*mapped(partial(self.stream.sample, phase=phase), numbers[:taught])]
        if not isinstance(self.stream, SampleStream):
            return Batch.of(samples)
        rehearsed = mapped(partial(self.stream.rehearsal_picture, phase=phase), numbers[taught:])
        return Batch.of(samples, [*rehearsed])


def worker_options(count: int) -> dict[str, Any]:
    """For a `DataLoader`. Forked workers share the decoded photos; only Linux forks safely."""
    context = "fork" if count and sys.platform == "linux" else None
    return {"num_workers": count, "worker_init_fn": _alone, "multiprocessing_context": context}


def _alone(_worker: int) -> None:
    cv2.setNumThreads(1)
