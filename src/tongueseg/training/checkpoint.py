"""Checkpoints: one safetensors file with the weights, the optimiser's state and the recipe."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from tongueseg._utils.files import write_atomically
from tongueseg.errors import ModelError
from tongueseg.inference.model_spec import ModelSpec
from tongueseg.nn import build
from tongueseg.nn.classifier import TongueClassifier
from tongueseg.nn.network import Network
from tongueseg.training.recipe import Recipe

# Earlier versions lack the classifier, some recipe keys and, in 1, `seconds` and `score`.
FORMAT_VERSION = 4
CHECKPOINT_NAME = "checkpoint.safetensors"
BEST_NAME = "best.safetensors"
SHIPPED_CHECKPOINT = Path(__file__).parents[1] / "weights" / "bghnet-lite.safetensors"


@dataclass(frozen=True)
class Checkpoint:
    """`weights` are the segmentation network's. `classifier` is empty if there is none."""

    recipe: Recipe
    step: int
    weights: dict[str, Tensor]
    optimiser: dict[int, dict[str, Tensor]] = field(default_factory=dict)
    seconds: float = 0  # of training
    score: float | None = None  # on the validation photos, if it was kept for being the best
    classifier: dict[str, Tensor] = field(default_factory=dict)
    last_trained: str = "segmentation"  # the network whose optimiser state this holds

    @property
    def position(self) -> int:
        """How far through its recipe's steps it is."""
        return self.recipe.position(self.step, self.seconds)

    def network(self) -> Network:
        """The segmentation network, with these weights."""
        network = build(self.recipe.network)
        network.load_state_dict(self.weights)
        return network

    def classifier_network(self) -> Network:
        """The classifier, with these weights."""
        network = TongueClassifier()
        network.load_state_dict(self.classifier)
        return network

    @property
    def model_spec(self) -> ModelSpec:
        """With a classifier, the crispness of an outline takes no part in the verdict."""
        spec = self.recipe.model_spec
        return replace(spec, min_confidence=0) if self.classifier else spec

    def with_recipe(self, recipe: Recipe) -> Checkpoint:
        """The same weights, under other settings."""
        return replace(self, recipe=recipe)

    def weights_only(self) -> Checkpoint:
        """Without the optimiser's state."""
        return Checkpoint(self.recipe, self.step, self.weights, classifier=self.classifier)

    def for_shipping(self) -> Checkpoint:
        """The weights alone, in half precision: enough to export or to train on from."""
        weights, classifier = (
            {name: t.half() if t.is_floating_point() else t for name, t in tensors.items()}
            for tensors in (self.weights, self.classifier)
        )
        return Checkpoint(self.recipe, self.step, weights, classifier=classifier)

    def save(self, path: Path) -> None:
        """Atomically, so that a kill leaves the one before."""
        tensors = {f"weights/{name}": tensor for name, tensor in self.weights.items()}
        tensors |= {f"classifier/{name}": tensor for name, tensor in self.classifier.items()}
        for index, state in self.optimiser.items():
            tensors |= {f"optimiser/{index}/{name}": tensor for name, tensor in state.items()}
        metadata = {
            "tongueseg_checkpoint": str(FORMAT_VERSION),
            "step": str(self.step),
            "seconds": json.dumps(self.seconds),
            "score": json.dumps(self.score),
            "last_trained": self.last_trained,
            "recipe": self.recipe.model_dump_json(),
        }
        packed = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
        write_atomically(path, safetensors.torch.save(packed, metadata))

    @classmethod
    def named(cls, start_from: str) -> Checkpoint:
        """From "shipped", or from what `load` takes."""
        return cls.load(SHIPPED_CHECKPOINT if start_from == "shipped" else Path(start_from))

    @classmethod
    def load(cls, path: Path) -> Checkpoint:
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
            last_trained=metadata.get("last_trained", "segmentation"),
        )
        for name, tensor in tensors.items():
            match name.split("/"):
                case ["weights", key]:
                    checkpoint.weights[key] = tensor
                case ["classifier", key]:
                    checkpoint.classifier[key] = tensor
                case ["optimiser", index, key]:
                    checkpoint.optimiser.setdefault(int(index), {})[key] = tensor
        return checkpoint
