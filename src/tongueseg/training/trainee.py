"""The network that a phase trains, with its optimiser and its stream of samples."""

from pathlib import Path
from tempfile import TemporaryDirectory

from lightning_fabric import Fabric
from torch import Tensor, nn

from tongueseg.inference.model_spec import MODEL_NAME
from tongueseg.inference.runtime import Model
from tongueseg.training import mining
from tongueseg.training.batches import Batch
from tongueseg.training.checkpoint import Checkpoint
from tongueseg.training.crops import CropStream
from tongueseg.training.export.graphs import model_content
from tongueseg.training.objective import step_loss
from tongueseg.training.optimisation import make_optimiser
from tongueseg.training.pool import PhotoPool
from tongueseg.training.precision import placed
from tongueseg.training.recipe import Loss, Phase, Recipe
from tongueseg.training.run import Run
from tongueseg.training.sampling import SampleStream


class Trainee:
    """Takes a phase's steps, from the weights in `start`."""

    def __init__(self, start: Checkpoint, recipe: Recipe, phase: Phase, run: Run, fabric: Fabric):
        self._start, self._recipe, self._phase, self._fabric = start, recipe, phase, fabric
        self._is_classifier = phase.trains == "classifier"
        self.network = placed(
            start.classifier_network() if self._is_classifier else start.network(), fabric.device
        )
        saved = start.optimiser if start.last_trained == phase.trains else {}
        optimiser = make_optimiser(self.network, recipe, saved)
        self._model, self._optimiser = fabric.setup(self.network, optimiser)
        self._original = None
        if phase.rehearsed:
            self._original = placed(Checkpoint.load(run.base).network(), fabric.device).eval()

    def step(self, batch: Batch, learning_rate: float) -> float:
        """Returns the loss."""
        fabric, optimiser, phase = self._fabric, self._optimiser, self._phase
        self.network.train()
        for layer in self.network.modules() if phase.frozen_norm else ():
            if isinstance(layer, nn.BatchNorm2d):
                layer.eval()
        for group in optimiser.param_groups:
            group["lr"] = learning_rate
        terms = Loss(final=("bce",)) if self._is_classifier else phase.loss
        with fabric.autocast():
            loss = step_loss(self._model, self._original, batch, terms)
        optimiser.zero_grad()
        fabric.backward(loss)
        if self._recipe.gradient_limit:
            fabric.clip_gradients(self._model, optimiser, max_norm=self._recipe.gradient_limit)
        optimiser.step()
        return loss.item()

    def checkpoint(self, step: int, seconds: float) -> Checkpoint:
        """The state now, with the other network as it was."""
        trained: dict[str, Tensor] = self.network.state_dict()
        return Checkpoint(
            self._recipe,
            step,
            self._start.weights if self._is_classifier else trained,
            self._optimiser.state_dict()["state"],
            seconds,
            classifier=trained if self._is_classifier else self._start.classifier,
            last_trained=self._phase.trains,
        )


def stream_for(
    phase_index: int, start: Checkpoint, pool: PhotoPool, run: Run, fabric: Fabric
) -> SampleStream | CropStream:
    """A classifier phase begins with a round of mining, and also draws on the earlier rounds."""
    phase = pool.recipe.phases[phase_index]
    if phase.trains != "classifier":
        return SampleStream(pool)
    if fabric.is_global_zero and not run.mined(phase_index).exists():
        with TemporaryDirectory() as scratch:
            Path(scratch, MODEL_NAME).write_bytes(model_content(start.with_recipe(pool.recipe)))
            model = Model(scratch, 1, "cpu")
        sets, seed = list(phase.weights or pool.sets), [pool.recipe.seed, phase_index]
        mining.save_boxes(run.mined(phase_index), mining.mine(model, pool, sets, seed))
    fabric.barrier()
    rounds = [path for n in range(phase_index + 1) if (path := run.mined(n)).exists()]
    return CropStream(pool, [box for path in rounds for box in mining.load_boxes(path)])
