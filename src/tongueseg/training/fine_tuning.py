"""The recipe for a lab that gives none: go on from a trained model, gently."""

import torch

from tongueseg.training.checkpoint import Checkpoint
from tongueseg.training.recipe import Augmentation, Loss, Phase, Recipe

MINUTES = 10
BATCH_SIZE = 16
STEPS_PER_PHOTO = 60  # a few photos have nothing more to teach after this many
VALIDATION_SHARE, MOST_VALIDATION_PHOTOS = 0.2, 200
CACHED_PHOTOS = 48


def default_processes() -> int:
    return torch.cuda.device_count() or 1


def fine_tuning_recipe(start_from: str, tongues: int, processes: int) -> Recipe:
    """For a set with this many photos of tongues. `processes` counts those on every machine."""
    base = Checkpoint.named(start_from).recipe
    two_pass = base.inference.two_pass
    steps = STEPS_PER_PHOTO * tongues
    phase = Phase(
        steps=steps,
        size=base.inference.refine_size if two_pass else base.inference.locate_size,
        learning_rate=4e-4,
        warmup_steps=steps // 30,
        loss=Loss(final=("bce", "f1", "ssim")),
        augmentation=Augmentation(
            wide=0.25 if two_pass else 1, astray=0.1, recoloured=0.4, degraded=0.12, box_error=0.085
        ),
        rehearsed=0.25,
    )
    return Recipe(
        network=base.network,
        start_from=start_from,
        inference=base.inference,
        batch_size=-(-BATCH_SIZE // processes) * processes,
        precision="auto",
        weight_decay=0,
        validation_photos=min(max(round(VALIDATION_SHARE * tongues), 1), MOST_VALIDATION_PHOTOS),
        keep="best",
        minutes=MINUTES,
        checkpoint_every=min(100, STEPS_PER_PHOTO * tongues // 6),
        cached_photos=CACHED_PHOTOS,
        phases=[phase],
    )
