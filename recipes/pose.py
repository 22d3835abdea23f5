"""Make the shipped pose network: OMP_NUM_THREADS=1 python -m recipes.pose DATA

The photos are upright and face the camera. Turning them teaches the tip's direction. Tongues inside
the mouth and side views are synthetic, since the data has only about a dozen real ones.
"""

import argparse
import csv
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional as F

from tongueseg.cli.terminal import Terminal
from tongueseg.datasets.dataset import find_samples
from tongueseg.geometry import frame_of
from tongueseg.measurement.pose import BEYOND_FRAME, DIRECTIONS, REACH, SHIPPED_POSE, SIZE
from tongueseg.nn.pose import PoseNetwork
from tongueseg.nn.preprocessing import normalise
from tongueseg.training.augment import appearance, faces, framing, posing
from tongueseg.training.export.small_models import small_model
from tongueseg.training.fitting import Schedule, fit
from tongueseg.training.pool import read_reduced

SCHEDULE = Schedule(steps=3000, batch_size=32, learning_rate=0.002, frozen_norm=False)
TONGUE_SETS = {"wild": 1, "chinrest": 3, "biohit": 3, "closeup": 6}  # every nth photo
FACE_SETS = {"no-tongue": (0.5, 0.62, 0.14), "look-alikes": (0.5, 0.73, 0.31)}  # mouth: x, y, width
WILD_LABELS = Path(__file__).parents[1] / "benchmarks" / "wild-labels.csv"  # these are held out
TONGUE_SIZE = 52  # pixels: half as fine again as the network sees it
SPREAD = 12  # degrees, of the target around the true direction


def scaled_crop(labelled, x, y, size):
    """Around a point, with `size` scaled to `TONGUE_SIZE`."""
    spot = framing.Box(
        *(round(v) for v in (x - size / 2, y - size / 2, x + size / 2, y + size / 2))
    )
    window = spot.grown(1.6, frame_of(labelled.mask))
    scale = TONGUE_SIZE / size
    crop = framing.view(labelled, window, window.scaled(scale, scale).size)
    return crop, ((x - window.x0) * scale, (y - window.y0) * scale)


def centre_and_size(mask):
    moments = cv2.moments(mask)
    total = moments["m00"] + 1
    return moments["m10"] / total, moments["m01"] / total, max((total / 255) ** 0.5, 8)


def load_tongues(data):
    with WILD_LABELS.open(encoding="utf-8") as file:
        held_out = {Path(row["file"]).name for row in csv.DictReader(file)}
    for name, stride in TONGUE_SETS.items():
        for sample in find_samples(data / name / "train")[::stride]:
            if sample.photo.name not in held_out and (labelled := read_reduced(sample)).mask.any():
                yield scaled_crop(labelled, *centre_and_size(labelled.mask))[0]


def load_faces(data):
    for name, (x, y, width) in FACE_SETS.items():
        for sample in find_samples(data / name / "train"):
            if sample.photo.name.startswith("face-"):
                face = read_reduced(sample)
                across, down = frame_of(face.mask).size
                expected = faces.Mouth(x * across, y * down, width * across)
                mouth = faces.find_mouth(face.pixels, expected)
                crop, centre = scaled_crop(face, mouth.x, mouth.y, 0.85 * mouth.width)
                yield crop.pixels, faces.Mouth(*centre, TONGUE_SIZE / 0.85)


@dataclass(frozen=True)
class PoseSamples:
    tongues: list
    faces: list

    def __call__(self, number):
        rng = np.random.default_rng([SCHEDULE.seed, number])
        labelled, kind, inside = self.tongues[rng.integers(len(self.tongues))], rng.random(), False
        face, mouth = self.faces[rng.integers(len(self.faces))]
        if kind < 0.4:  # both ways, so that a painted mouth does not itself mean "inside"
            inside = kind < 0.23
            opened = posing.open_mouth(rng, face, mouth)
            labelled = posing.tongue_in_mouth(rng, labelled, opened, inside)
        elif kind < 0.5:
            labelled = faces.graft(rng, labelled, face, mouth)
        aside = not inside and rng.random() < 0.25
        if aside or rng.random() < 0.25:
            degrees = rng.uniform(33, 65) if aside else rng.uniform(0, 15)
            labelled = posing.turned_aside(rng, labelled, degrees * rng.choice([-1, 1]))
        angle = rng.uniform(-180, 180) if rng.random() < 0.6 else rng.normal(0, 10)
        offsets = (np.arange(DIRECTIONS) * 360 / DIRECTIONS - angle + 180) % 360 - 180
        target = np.exp(-0.5 * (offsets / SPREAD) ** 2).astype(np.float32)
        return crop_of(rng, labelled, angle), target / target.sum(), np.float32([inside, aside])


def crop_of(rng, labelled, angle):
    """As `pose_of` cuts it, from a photo that is turned clockwise, recoloured and cropped."""
    pixels, mask, _ = framing.reorient(rng, labelled, turned=False)
    if rng.random() < 0.7:
        pixels = appearance.recolour(rng, pixels, mask)
    if rng.random() < 0.3:
        pixels = appearance.degrade(rng, pixels)
    x, y, size = centre_and_size(mask)
    scale = SIZE / (REACH * size) * framing.log_uniform(rng, 0.88, 1.14)
    matrix = cv2.getRotationMatrix2D((x, y), -angle, scale)
    matrix[:, 2] += rng.normal((SIZE - x, SIZE - y), 3)
    doubled = cv2.warpAffine(pixels, matrix, (2 * SIZE,) * 2, borderValue=BEYOND_FRAME)
    crop = cv2.resize(doubled, (SIZE, SIZE), interpolation=cv2.INTER_AREA)
    for turns in range(4) if rng.random() < 0.5 else ():
        np.rot90(crop, turns)[: max(int(rng.uniform(-0.1, 0.27) * SIZE), 0)] = BEYOND_FRAME
    return crop


def pose_loss(network, crops, directions, faults):
    direction_logits, fault_logits = (logits.float() for logits in network(normalise(crops)))
    wrong_way = F.cross_entropy(direction_logits, directions)
    return wrong_way + 2 * F.binary_cross_entropy_with_logits(fault_logits, faults)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    cv2.setNumThreads(1)
    torch.manual_seed(SCHEDULE.seed)
    network = PoseNetwork(SIZE, DIRECTIONS, pretrained=True)
    samples = PoseSamples([*load_tongues(data)], [*load_faces(data)])
    fit(network, samples, pose_loss, SCHEDULE, Terminal())
    SHIPPED_POSE.write_bytes(small_model(network, SIZE, ["directions", "faults"], {}, compact=True))


if __name__ == "__main__":
    main()
