"""The recipe for a lab that gives none: go on from a trained model, gently."""

from collections.abc import Sequence

import torch

from tongueseg.datasets.sample import Sample
from tongueseg.inference.runtime import SHIPPED
from tongueseg.training.checkpoint import Checkpoint
from tongueseg.training.recipe import Augmentation, Loss, Phase, Recipe

MINUTES = 10
BATCH_SIZE = 16
STEPS_PER_PHOTO = 60  # a few photos have nothing more to teach after this many
VALIDATION_SHARE, MAX_VALIDATION_PHOTOS = 0.2, 200
CACHED_PHOTOS = 48
MIN_TONGUE_FREE = 10  # photos, for the classifier to be trained too
CLASSIFIER_SHARE = 0.1  # of the steps


def default_processes() -> int:
    """One for each GPU."""
    return torch.cuda.device_count() or 1


def fine_tuning_recipe(start_from: str, samples: Sequence[Sample], processes: int) -> Recipe:
    """For a checked set. `processes` counts those on every machine.

    The classifier stays as it is, and so cannot forget "no tongue", unless the set has tongue-free
    photos to teach it with.
    """
    checkpoint = Checkpoint.named(start_from)
    inference, usable = checkpoint.recipe.inference, [s for s in samples if s.split != "test"]
    tongues = max(sum(bool(sample.has_tongue) for sample in usable), 1)
    steps = STEPS_PER_PHOTO * tongues
    phases = [
        Phase(
            steps=steps,
            size=inference.refine_size if inference.two_pass else inference.locate_size,
            # Trained at one size alone, the network forgets how to locate at the other.
            coarse_size=inference.locate_size if inference.two_pass else None,
            frozen_norm=True,
            learning_rate=2e-4,
            warmup_steps=steps // 30,
            loss=Loss(final=("bce", "f1", "ssim")),
            augmentation=Augmentation(
                wide=0.1 if inference.two_pass else 1, recoloured=0.4, degraded=0.12
            ),
        )
    ]
    if len(usable) - tongues >= MIN_TONGUE_FREE:
        phases.append(
            Phase(
                trains="classifier",
                steps=round(CLASSIFIER_SHARE * steps),
                learning_rate=2e-5,
                warmup_steps=0,
                frozen_norm=True,
                augmentation=Augmentation(astray=0.2, imitated=0.1, marked=0.1, small=0.1),
            )
        )
    return Recipe(
        network=checkpoint.recipe.network,
        start_from=start_from,
        classifier_from=None if checkpoint.classifier else SHIPPED,
        inference=inference,
        batch_size=-(-BATCH_SIZE // processes) * processes,
        precision="auto",
        weight_decay=0,
        validation_photos=min(max(round(VALIDATION_SHARE * tongues), 1), MAX_VALIDATION_PHOTOS),
        keep="best",
        minutes=MINUTES,
        checkpoint_every=min(100, steps // 6),
        cached_photos=CACHED_PHOTOS,
        phases=phases,
    )
