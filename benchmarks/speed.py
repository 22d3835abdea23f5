"""The tables of docs/performance.md: python -m benchmarks.speed PHOTOS"""

import argparse
import shutil
import subprocess
import sys
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
import torch
from PIL import Image

from benchmarks.resnet_unet import ResNetUNet
from benchmarks.tables import table
from benchmarks.timing import interleaved_medians
from tongueseg import Segmenter
from tongueseg.photo import open_photo
from tongueseg.photo.finding import find_photos
from tongueseg.runtime import PROVIDERS, open_session

COMMAND = [sys.executable, "-c", "from tongueseg.cli import main; main()"]
FOLDER_SIZE = 60


def against_unet(photos, scratch):
    path = scratch / "unet.onnx"
    square = torch.randn(1, 3, 384, 384)
    arrays = [np.asarray(photo.resize((768, 576))) for photo in photos]
    torch.onnx.export(ResNetUNet().eval(), (square,), path, input_names=["photo"], verbose=False)
    rows = []
    for threads in (1, 2):
        calls = {
            "ours": partial(masks_of, Segmenter(threads=threads), arrays),
            "theirs": partial(
                open_session(path, threads, PROVIDERS["cpu"]).run, None, {"photo": square.numpy()}
            ),
        }
        rows.append(compared(threads, calls, 7, burst=2, each=len(arrays)))
    return table(["threads", "tongueseg, ms", "ResNet-34 U-Net, ms", "times as fast"], rows)


def against_decoding(photo, scratch):
    segmenter, rows = Segmenter(), []
    for size in ((768, 576), (4032, 3024), (8064, 6048)):
        path = save_like_a_camera(photo, size, scratch / f"{size[0]}.jpg")
        calls = {"ours": partial(masks_of, segmenter, [path]), "theirs": partial(decode, [path])}
        rows.append(compared(f"Python, one {size[0]}x{size[1]} JPEG", calls, 5))

    folder = scratch / "folder"
    folder.mkdir()
    paths = [shutil.copy(scratch / "4032.jpg", folder / f"{n}.jpg") for n in range(FOLDER_SIZE)]
    calls = {"ours": partial(segment_folder, folder, scratch), "theirs": partial(decode, paths)}
    rows.append(compared(f"command, {FOLDER_SIZE} 4032x3024 JPEGs to files", calls, 2, burst=1))
    return table(["", "tongueseg, ms", "Pillow's decoding alone, ms", "times as fast"], rows)


def compared(title, calls, rounds, burst=3, each=1):
    """`each` is how many photos one of our calls does for one of theirs."""
    ms = interleaved_medians(calls, rounds, burst)
    ours, theirs = ms["ours"] / each, ms["theirs"]
    return [title, f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.1f}"]


def masks_of(segmenter, sources):
    for source in sources:
        result = segmenter.segment(source)
        if not result.found:
            raise SystemExit("each photo must show a tongue")
        _ = result.mask  # built on demand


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
    parser.add_argument("photos", type=Path, help="a folder of photos with a tongue")
    found = islice(find_photos(parser.parse_args().photos), FOLDER_SIZE)
    photos = [Image.fromarray(open_photo(photo.path).pixels) for photo in found]
    with TemporaryDirectory() as scratch:
        print(against_unet(photos, Path(scratch)))
        print(against_decoding(photos[0], Path(scratch)))


if __name__ == "__main__":
    main()
