"""The tables of docs/performance.md: python -m benchmarks.speed PHOTO"""

import argparse
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
import torch
from PIL import Image

from benchmarks.resnet_unet import ResNetUNet
from benchmarks.tables import table
from benchmarks.timing import interleaved_medians
from tongueseg import Segmenter
from tongueseg.runtime import PROVIDERS, open_session

COMMAND = [sys.executable, "-c", "from tongueseg.cli import main; main()"]
FOLDER_SIZE = 60


def against_unet(photo, scratch):
    path = scratch / "unet.onnx"
    square, array = torch.randn(1, 3, 384, 384), np.asarray(photo.resize((768, 576)))
    torch.onnx.export(ResNetUNet().eval(), (square,), path, input_names=["photo"], verbose=False)
    rows = []
    for threads in (1, 2):
        calls = {
            "ours": partial(mask_of, Segmenter(threads=threads), array),
            "theirs": partial(
                open_session(path, threads, PROVIDERS["cpu"]).run, None, {"photo": square.numpy()}
            ),
        }
        rows.append(compared(threads, calls, 15))
    return table(["threads", "tongueseg, ms", "ResNet-34 U-Net, ms", "times as fast"], rows)


def against_decoding(photo, scratch):
    segmenter, rows = Segmenter(), []
    for size in ((768, 576), (4032, 3024), (8064, 6048)):
        path = save_like_a_camera(photo, size, scratch / f"{size[0]}.jpg")
        calls = {"ours": partial(mask_of, segmenter, path), "theirs": partial(decode, [path])}
        rows.append(compared(f"Python, one {size[0]}x{size[1]} JPEG", calls, 5))

    folder = scratch / "folder"
    folder.mkdir()
    paths = [shutil.copy(scratch / "4032.jpg", folder / f"{n}.jpg") for n in range(FOLDER_SIZE)]
    calls = {"ours": partial(segment_folder, folder, scratch), "theirs": partial(decode, paths)}
    rows.append(compared(f"command, {FOLDER_SIZE} 4032x3024 JPEGs to files", calls, 2, burst=1))
    return table(["", "tongueseg, ms", "Pillow's decoding alone, ms", "times as fast"], rows)


def compared(title, calls, rounds, burst=3):
    ms = interleaved_medians(calls, rounds, burst)
    return [title, f"{ms['ours']:.1f}", f"{ms['theirs']:.1f}", f"{ms['theirs'] / ms['ours']:.1f}"]


def mask_of(segmenter, source):
    result = segmenter.segment(source)
    if not result.found:
        raise SystemExit("the photo must show a tongue")
    return result.mask


def decode(paths):
    for path in paths:
        with Image.open(path) as image:
            image.load()


def segment_folder(folder, scratch):
    arguments = ["segment", folder, "-o", mkdtemp(dir=scratch)]
    subprocess.run([*COMMAND, *arguments], check=True, capture_output=True)


def save_like_a_camera(photo, size, path):
    """Enlarged, with enough grain to weigh what a camera's file does."""
    grain = np.random.default_rng(0).integers(-6, 7, (size[1], size[0], 1), np.int16)
    pixels = (np.asarray(photo.resize(size)) + grain).clip(0, 255).astype(np.uint8)
    Image.fromarray(pixels).save(path, quality=90)
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", type=Path)
    photo = Image.open(parser.parse_args().photo).convert("RGB")
    with TemporaryDirectory() as scratch:
        print(against_unet(photo, Path(scratch)))
        print(against_decoding(photo, Path(scratch)))


if __name__ == "__main__":
    main()
