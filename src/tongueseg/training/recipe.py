"""A training run's settings, read from TOML."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError, model_validator

from tongueseg.errors import DataError
from tongueseg.inference.model_spec import ModelSpec
from tongueseg.io.text import explaining, read_text
from tongueseg.nn import imported
from tongueseg.nn.losses import Term

Share = Annotated[float, Field(ge=0, le=1)]
Size = Annotated[int, Field(ge=64, le=2048, multiple_of=32)]
FINE_EVERY, COARSE_EVERY = 6, 3  # steps


class Section(BaseModel):
    """A table of a recipe. Its keys are a stored format, and unknown ones are errors."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class PhotoSet(Section):
    """A labelled folder, and the part that its photos may play."""

    folder: str = "."  # relative to the data folder
    pattern: str = "*"
    no_tongue: bool = False  # says that having no masks folder is meant
    backdrop: bool = False  # tongues may be pasted onto these photos
    mouth: tuple[Share, Share] | None = None  # where, if they are aligned faces
    mouth_width: Share = 0  # of those faces' width; with it, tongues are grafted into the mouth
    unsure_edge: Share = 0  # ignored on each side of its outlines, in the tongue's size


class Augmentation(Section):
    """Mostly the share of samples that get each treatment."""

    wide: Share = 0.3
    pasted_when_wide: Share = 0.5
    pasted_when_close: Share = 0.06
    astray: Share = 0  # close views of lips and skin beside the tongue
    imitated: Share = 0  # clutter and tongue-free mouths, made from the photos
    decoys: Share = 0  # mouths and tongue-shaped things, made from the backdrops
    mouths: Share = 0  # wide views of a tongue-free face, whose mouth is to be proposed
    distracted: Share = 0  # pasted beside a tongue-free patch, so that a seam means nothing
    cut: Share = 0  # by the frame's edge
    turned: Share = 0.15
    tilted: Share = 0  # by any angle, before it is pasted
    bent: Share = 0
    recoloured: Share = 0.5
    degraded: Share = 0.2
    coated: Share = 0.08
    marked: Share = 0  # with fissures, ulcers or patches
    harsh: Share = 0  # dim, strongly tinted, dark-skinned, shaken or coarse
    overexposed: Share = 0  # by up to three stops
    small: Share = 0  # enlarged from as few as 32 pixels
    hard: Share = 0.2  # the classifier's: mined boxes, drawn by how wrong it was about them
    box_error: Share = 0.085  # of a close view's edges: a deviation, in the tongue's size


class RandomCrop(Section):
    """The paper's sampling: the shorter side scaled to the phase's size, then a square crop."""

    rotation: float = Field(default=0, ge=0, le=180)  # degrees either way
    mirrored: bool = False  # half of the time


class Loss(Section):
    """The terms for the final output and for the side outputs."""

    final: tuple[Term, ...] = Field(default=("bce", "f1"), min_length=1)
    side: tuple[Term, ...] = Field(default=("bce", "f1"), min_length=1)
    side_weight: float = Field(default=0.3, ge=0)


class Phase(Section):
    """A stretch of steps with one learning-rate schedule and one mix of samples."""

    steps: PositiveInt
    trains: Literal["segmentation", "classifier"] = "segmentation"
    size: Size = 256
    fine_size: Size | None = None  # takes its place in every sixth step, for a finer pass
    coarse_size: Size | None = None  # and this in every third, with wide views, for the locate pass
    learning_rate: float = Field(default=1e-3, gt=0)
    warmup_steps: int = Field(default=100, ge=0)
    schedule: Literal["cosine", "poly"] = "cosine"
    loss: Loss = Loss()
    weights: dict[str, Annotated[float, Field(gt=0)]] | None = None  # None: every photo alike
    augmentation: Augmentation = Augmentation()
    random_crop: RandomCrop | None = None  # takes the place of `augmentation`
    frozen_norm: bool = False  # BatchNorm keeps its statistics, as a few photos would skew them
    rehearsed: Share = 0  # samples on which the starting network's answers are to be kept

    def at_step(self, step: int) -> Phase:
        """With the size and the views that this step has."""
        if self.fine_size and step % FINE_EVERY == 0:
            return self.model_copy(update={"size": self.fine_size})
        if self.coarse_size and step % COARSE_EVERY == 1:
            wide = self.augmentation.model_copy(update={"wide": 1})
            return self.model_copy(update={"size": self.coarse_size, "augmentation": wide})
        return self


class Inference(Section):
    """The part of the exported model's `ModelSpec` that a recipe decides."""

    locate_size: Size = 192
    refine_size: Size = 256
    retry_scales: tuple[Annotated[float, Field(gt=1, le=8)], ...] = (2,)
    two_pass: bool = True
    margin: Share = 0.15
    min_confidence: Share = 0.9  # only for a model without a classifier
    min_probability: Share = 0.5


class Recipe(Section):
    """All that decides a run. docs/training.md defines each key."""

    network: str = "bghnet-lite"
    start_from: str = "imagenet"  # or "random", "shipped", or a checkpoint's path
    classifier_from: str | None = None  # likewise a checkpoint; by default, `start_from`'s
    seed: int = Field(default=0, ge=0)
    batch_size: PositiveInt = 16  # over all processes
    processes: PositiveInt = 1  # on each machine
    machines: PositiveInt = 1
    workers: int | None = Field(default=None, ge=0)  # that make samples for each process
    minutes: float | None = Field(default=None, gt=0)  # the phases are squeezed into this time
    precision: Literal["32-true", "bf16-mixed", "auto"] = "32-true"
    optimiser: Literal["adamw", "sgd"] = "adamw"
    gradient_limit: float = Field(default=2, ge=0)  # of its norm; 0 for none
    weight_decay: float = Field(default=0.02, ge=0)
    validation_share: float = Field(default=0.08, ge=0, lt=1)
    validation_photos: PositiveInt | None = None  # takes the place of the share
    keep: Literal["last", "best"] = "last"
    checkpoint_every: PositiveInt = 200
    cached_photos: int = Field(default=1000, ge=0)
    inference: Inference = Inference()
    sets: dict[str, PhotoSet] = Field(default={"photos": PhotoSet()}, min_length=1)
    phases: list[Phase] = Field(min_length=1)

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if self.batch_size % (self.processes * self.machines):
            raise ValueError("batch_size must be a multiple of processes times machines")
        if any(photos.mouth_width and not photos.mouth for photos in self.sets.values()):
            raise ValueError("a set with mouth_width needs mouth too")
        for phase in self.phases:
            if phase.rehearsed and self.start_from in ("imagenet", "random"):
                raise ValueError("rehearsed needs trained weights to start from")
            if phase.trains == "classifier" and (phase.rehearsed or phase.random_crop):
                raise ValueError("a classifier phase takes neither rehearsed nor random_crop")
            if unknown := sorted(set(phase.weights or ()) - set(self.sets)):
                raise ValueError(f"weights name sets that are not defined: {', '.join(unknown)}")
        return self

    @property
    def steps(self) -> int:
        """Of all phases."""
        return sum(phase.steps for phase in self.phases)

    @property
    def model_spec(self) -> ModelSpec:
        """For the model that it makes."""
        inference = self.inference
        refine_size = inference.refine_size if inference.two_pass else None
        return ModelSpec(
            self.network,
            inference.locate_size,
            refine_size,
            inference.margin,
            inference.min_confidence,
            retry_scales=inference.retry_scales,
            min_probability=inference.min_probability,
        )

    def position(self, step: int, seconds: float) -> int:
        """How far through the phases a run is: by its steps or, if further, by its time."""
        return max(step, int(self.steps * seconds / (60 * self.minutes))) if self.minutes else step

    def changed(self, settings: Mapping[str, object]) -> Recipe:
        """With those of `settings` that are not None."""
        given = {key: value for key, value in settings.items() if value is not None}
        return _validated(Recipe, dict(self) | given, "the options do not fit the recipe")

    def phase_at(self, step: int) -> tuple[int, int]:
        """The index of the phase that a zero-based step falls in, and the step's number in it."""
        for index, phase in enumerate(self.phases):
            if step < phase.steps:
                return index, step
            step -= phase.steps
        raise IndexError("the step is past the last phase")

    def up_to(self, step: int) -> Recipe:
        """This recipe without the phases that had not begun after `step` steps."""
        begun = []
        for phase in self.phases:
            if step > 0:
                begun.append(phase)
            step -= phase.steps
        return self.model_copy(update={"phases": begun})


def read_recipe(path: Path) -> Recipe:
    """A user's TOML file, whose network may be imported. `DataError` names any wrong key."""
    recipe = read_section(path, Recipe)
    imported.allow(recipe.network, path.parent, Path())
    return recipe


def read_section[AnySection: Section](path: Path, kind: type[AnySection]) -> AnySection:
    """`read_recipe`, for any kind of settings."""
    with explaining(path):
        try:
            settings = tomllib.loads(read_text(path))
        except tomllib.TOMLDecodeError as error:
            raise ValueError(f"it is not valid TOML: {error}") from error
    return _validated(kind, settings, str(path))


def _validated[AnySection: Section](
    kind: type[AnySection], settings: Mapping[str, object], source: str
) -> AnySection:
    try:
        return kind.model_validate(settings)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise DataError(f"{source}: {'; '.join(problems)}") from error
