"""Samples gathered into batches: by threads on a CPU, by processes that run ahead of a GPU."""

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

from tongueseg.cores import usable_cores
from tongueseg.geometry import Pixels
from tongueseg.training.framing import Labelled
from tongueseg.training.recipe import Phase, Recipe
from tongueseg.training.sampling import SampleStream


class Batch(NamedTuple):
    photos: Tensor  # uint8 (N, H, W, 3); those past the last mask are rehearsed
    masks: Tensor  # uint8 (n, H, W)
    ignored: Tensor | None  # likewise

    @classmethod
    def of(cls, samples: Sequence[Labelled], oddities: Sequence[Pixels] = ()) -> "Batch":
        ignored = None
        if any(sample.ignored is not None for sample in samples):
            ignored = _stack([s.mask * 0 if s.ignored is None else s.ignored for s in samples])
        photos = _stack([*(sample.pixels for sample in samples), *oddities])
        return cls(photos, _stack([sample.mask for sample in samples]), ignored)

    def to(self, device: torch.device) -> "Batch":
        moved: list[Any] = [t if t is None else t.to(device, non_blocking=True) for t in self]
        return Batch(*moved)


def _stack(arrays: Sequence[Pixels]) -> Tensor:
    return torch.from_numpy(np.stack(arrays))


class Feed:
    """This process's batches, on its device. They must be asked for step after step."""

    def __init__(self, stream: SampleStream, recipe: Recipe, fabric: Fabric) -> None:
        self._stream, self._recipe, self._fabric = stream, recipe, fabric
        self._phase: Phase | None = None
        self._coming: Generator[Batch, None, None] | None = None

    def batch(self, step: int, phase: Phase) -> Batch:
        if not self._coming or phase is not self._phase:
            self.close()
            self._phase, self._coming = phase, self._from(step, phase)
        return next(self._coming).to(self._fabric.device)

    def close(self) -> None:
        if self._coming:
            self._coming.close()

    def _from(self, first: int, phase: Phase) -> Generator[Batch, None, None]:
        recipe, fabric = self._recipe, self._fabric
        part = _Part(self._stream, phase, recipe.batch_size, fabric.global_rank, fabric.world_size)
        steps, on_cuda = range(first, recipe.steps), fabric.device.type == "cuda"
        spare_cores = max(usable_cores() // recipe.processes - 1, 0) if on_cuda else 0
        if workers := spare_cores if recipe.workers is None else recipe.workers:
            self._stream.fill_cache()  # forked workers then share one copy
            yield from DataLoader(
                part,
                batch_size=None,
                sampler=steps,
                num_workers=workers,
                pin_memory=on_cuda,
                worker_init_fn=_alone,
            )
        else:
            with ThreadPoolExecutor(torch.get_num_threads()) as pool:
                yield from (part.gather(step, pool.map) for step in steps)


@dataclass(frozen=True)
class _Part(Dataset[Batch]):
    """One process's part of each step's batch."""

    stream: SampleStream
    phase: Phase
    batch_size: int  # over all processes
    rank: int
    processes: int

    def __getitem__(self, step: int) -> Batch:
        return self.gather(step, map)

    def gather(self, step: int, mapped: Callable[..., Any]) -> Batch:
        first, end = step * self.batch_size, (step + 1) * self.batch_size
        numbers = range(first + self.rank, end, self.processes)
        taught = max(len(numbers) - round(self.phase.rehearsed * len(numbers)), 1)
        return Batch.of(
            [*mapped(partial(self.stream.sample, phase=self.phase), numbers[:taught])],
            [*mapped(partial(self.stream.oddity, phase=self.phase), numbers[taught:])],
        )


def _alone(_worker: int) -> None:
    cv2.setNumThreads(1)
