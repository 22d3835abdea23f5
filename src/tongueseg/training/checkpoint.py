"""Checkpoints: one safetensors file with the weights, the optimiser's state and the recipe."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from tongueseg.errors import ModelError
from tongueseg.files import write_atomically
from tongueseg.nn import build
from tongueseg.nn.network import Network
from tongueseg.training.recipe import Recipe

# Earlier versions lack some recipe keys, and version 1 `seconds` and `score`. All still read.
FORMAT_VERSION = 3
CHECKPOINT_NAME = "checkpoint.safetensors"
BEST_NAME = "best.safetensors"
SHIPPED_CHECKPOINT = Path(__file__).parents[1] / "weights" / "bghnet-lite.safetensors"


@dataclass(frozen=True)
class Checkpoint:
    recipe: Recipe
    step: int
    weights: dict[str, Tensor]
    optimiser: dict[int, dict[str, Tensor]] = field(default_factory=dict)
    seconds: float = 0  # of training
    score: float | None = None  # on the validation photos, if it was kept for being the best

    @property
    def position(self) -> int:
        return self.recipe.position(self.step, self.seconds)

    def network(self) -> Network:
        network = build(self.recipe.network)
        network.load_state_dict(self.weights)
        return network

    def for_shipping(self) -> "Checkpoint":
        """The weights alone, in half precision: enough to export or to train on from."""
        weights = {k: v.half() if v.is_floating_point() else v for k, v in self.weights.items()}
        return Checkpoint(self.recipe, self.step, weights)

    def save(self, path: Path) -> None:
        tensors = {f"weights/{name}": tensor for name, tensor in self.weights.items()}
        for index, state in self.optimiser.items():
            tensors |= {f"optimiser/{index}/{name}": tensor for name, tensor in state.items()}
        metadata = {
            "tongueseg_checkpoint": str(FORMAT_VERSION),
            "step": str(self.step),
            "seconds": json.dumps(self.seconds),
            "score": json.dumps(self.score),
            "recipe": self.recipe.model_dump_json(),
        }
        packed = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
        write_atomically(path, safetensors.torch.save(packed, metadata))

    @classmethod
    def named(cls, start_from: str) -> "Checkpoint":
        return cls.load(SHIPPED_CHECKPOINT if start_from == "shipped" else Path(start_from))

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        """Read a checkpoint file, or the one that a run's folder keeps: its best, else its last."""
        if path.is_dir():
            path /= BEST_NAME if (path / BEST_NAME).exists() else CHECKPOINT_NAME
        try:
            with safe_open(path, "pt") as stored:
                metadata = stored.metadata() or {}
                tensors = {name: stored.get_tensor(name).clone() for name in stored.keys()}  # noqa: SIM118
        except (OSError, SafetensorError) as error:
            raise ModelError(f"cannot read the checkpoint {path}: {error}") from error
        if "tongueseg_checkpoint" not in metadata:
            raise ModelError(f"{path} was not written by `tongueseg train`")
        if int(metadata["tongueseg_checkpoint"]) > FORMAT_VERSION:
            raise ModelError(f"{path} was written by a newer tongueseg: upgrade to use it")
        checkpoint = cls(
            Recipe.model_validate_json(metadata["recipe"]),
            int(metadata["step"]),
            {},
            seconds=json.loads(metadata.get("seconds", "0")),
            score=json.loads(metadata.get("score", "null")),
        )
        for name, tensor in tensors.items():
            match name.split("/"):
                case ["weights", key]:
                    checkpoint.weights[key] = tensor
                case ["optimiser", index, key]:
                    checkpoint.optimiser.setdefault(int(index), {})[key] = tensor
        return checkpoint
