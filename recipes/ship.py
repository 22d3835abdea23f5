"""Make the shipped weights: OMP_NUM_THREADS=1 python -m recipes.ship DATA

Run it from the repository's root. Each stage resumes in `runs/`, or is passed over if it is done.
DATA must be writable, since `signs` gets its masks from the first stage's model.
"""

import argparse
import shutil
from functools import partial
from pathlib import Path

from tongueseg import Segmenter
from tongueseg.inference.runtime import SHIPPED_GPU_NETWORK, SHIPPED_MODEL
from tongueseg.io.photo import open_photo
from tongueseg.training import loop
from tongueseg.training.checkpoint import SHIPPED_CHECKPOINT, Checkpoint
from tongueseg.training.export.exporting import export
from tongueseg.training.export.graphs import model_content, packed, to_onnx
from tongueseg.training.export.quantising import stored_in_half_precision
from tongueseg.training.recipe import read_recipe
from tongueseg.training.run import Run
from tongueseg.training.splitting import split_sets

RECIPES, RUNS = Path(__file__).parent, Path("runs")
BASE, PROPOSER = RUNS / "base.safetensors", RUNS / "proposer.safetensors"
CALIBRATION_SETS = ("biohit", "closeup", "wild", "look-alikes")
MIN_PROBABILITY = 0.25  # chosen on the validation photos: a miss is worse than a false alarm
CALIBRATION_PHOTOS = 48  # of each


def train(name, data, phases=None):
    recipe, run = read_recipe(RECIPES / f"{name}.toml"), Run(RUNS / name)
    recipe = recipe.changed({"phases": recipe.phases[:phases]})
    loop.train(recipe, split_sets(data, recipe), run.folder, print)
    return run.last


def label_signs(folder):
    (model := RUNS / "base.onnx").write_bytes(model_content(Checkpoint.load(BASE)))
    segmenter = Segmenter(model, accurate=True)
    for photo in sorted((folder / "images").iterdir()):
        segmenter.segment(photo).save(folder / f"masks/{photo.stem}.png")


def package(checkpoint, data):
    inference = checkpoint.recipe.inference.model_copy(update={"min_probability": MIN_PROBABILITY})
    checkpoint = checkpoint.with_recipe(checkpoint.recipe.changed({"inference": inference}))
    photos = []
    for name in CALIBRATION_SETS:
        paths = sorted((data / name / "train/images").iterdir())
        photos += paths[:: len(paths) // CALIBRATION_PHOTOS][:CALIBRATION_PHOTOS]
    checked = export(checkpoint, SHIPPED_MODEL, [partial(open_photo, p) for p in photos], int8=True)
    print(checked.describe(SHIPPED_MODEL))
    network = stored_in_half_precision(to_onnx(checkpoint.network()))
    SHIPPED_GPU_NETWORK.write_bytes(packed(network, None, checkpoint.model_spec))
    checkpoint.save(SHIPPED_CHECKPOINT)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    if not BASE.exists():
        Checkpoint.load(train("bghnet-lite", data)).for_shipping().save(BASE)
    if not (data / "signs/train/masks").exists():
        label_signs(data / "signs/train")
    if not PROPOSER.exists():
        shutil.copy(train("outlines", data, phases=1), PROPOSER)
    train("outlines", data)
    train("classifier", data)
    package(Checkpoint.load(train("final", data)).for_shipping(), data)


if __name__ == "__main__":
    main()
