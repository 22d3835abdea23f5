"""Redraws the model-labelled masks with the teacher: python -m recipes.relabel DATA RUN

They then follow the convention of the masks that people drew. The sets go to DATA/relabelled.
"""

import argparse
import shutil
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from tongueseg.geometry import box_around, frame_of, iou, resample
from tongueseg.labels.dataset import find_samples
from tongueseg.nn.preprocessing import normalise
from tongueseg.parallel import in_order
from tongueseg.regions import filled, outlines
from tongueseg.training.checkpoint import Checkpoint

SETS = ("tonguexpert", "chinrest", "wild")
MARGINS = (0.12, 0.2, 0.3)


@torch.no_grad()
def redrawn(network, size, pixels, mask):
    """The teacher's mean answer over several crops around the old mask, and their mirror images."""
    windows = [box_around(mask).grown(margin, frame_of(mask)) for margin in MARGINS]
    crops = np.stack([resample(pixels[window.slices], (size, size)) for window in windows])
    photos = normalise(torch.tensor(crops, device=next(network.parameters()).device))
    plain, mirrored = network(torch.cat([photos, photos.flip(3)]))[:, 0].sigmoid().chunk(2)
    votes = np.zeros(mask.shape, np.float32)
    for window, answer in zip(windows, (plain + mirrored.flip(2)).cpu().numpy() / 2, strict=True):
        votes[window.slices] += resample(answer, window.size) - 0.5
    found = outlines(votes)
    return filled(found[0], mask.shape).view(bool) if found else mask


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("run", type=Path)
    arguments = parser.parse_args()
    checkpoint, data = Checkpoint.load(arguments.run), arguments.data
    network = checkpoint.network().eval().to("cuda" if torch.cuda.is_available() else "cpu")
    torch.set_float32_matmul_precision("high")

    for name in SETS:
        folder, agreements = data / "relabelled" / name / "train", []
        shutil.copytree(data / name / "train", folder, dirs_exist_ok=True)
        samples = find_samples(data / name / "train")
        for sample, (pixels, old) in in_order(lambda sample: sample.read(), samples):
            new = redrawn(network, checkpoint.recipe.inference.refine_size, pixels, old)
            Image.fromarray(new).save(folder / "masks" / f"{sample.photo.stem}.png")
            agreements.append(iou(old, new))
        print(f"{name}: the new masks agree with the old to IoU {np.mean(agreements):.4f}")


if __name__ == "__main__":
    main()
