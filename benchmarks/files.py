"""From JPEG files to each kind of output, in Python and by the command."""

import os
import sys
import time
from functools import partial
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks.tables import table
from benchmarks.timing import COMMAND, interleaved_medians, process_cost
from tongueseg import Segmenter
from tongueseg.io.photo import Photo
from tongueseg.results.entry import SETTLING_SECONDS, Entry
from tongueseg.results.layout import FULL_PICTURES, Kind
from tongueseg.results.outputs import make

SIZES = {0.4: (768, 576), 2: (1632, 1224), 12: (4032, 3024), 48: (8064, 6048)}
FOLDER_SIZES = {0.4: 400, 2: 300, 12: 150, 48: 30}
KINDS = (Kind.MASK, Kind.CROP, Kind.CUTOUT, Kind.OVERLAY, Kind.LABELME, Kind.COCO)
IMPORTS = "import numpy, cv2, onnxruntime, PIL.Image, click"


def like_a_camera(photo, megapixels, scratch):
    """Enlarged, with enough grain to weigh what a camera's file does."""
    size, path = SIZES[megapixels], scratch / f"{megapixels}.jpg"
    if not path.exists():
        grain = np.random.default_rng(0).integers(-6, 7, (size[1], size[0], 1), np.int16)
        pixels = (np.asarray(photo.resize(size)) + grain).clip(0, 255).astype(np.uint8)
        Image.fromarray(pixels).save(path, quality=90)
    return path


def copies(path, count):
    folder = path.with_name(f"{path.stem}-{count}")
    if not folder.exists():
        folder.mkdir()
        for number in range(count):
            os.link(path, folder / f"{number}.jpg")
    return folder


def decode(path):
    with Image.open(path) as image:
        image.load()


def command_cost(*arguments, verb="segment"):
    with TemporaryDirectory() as output:
        return process_cost(*COMMAND, verb, *arguments, "-o", output)


def latency(photos, scratch):
    one, two, rows = Segmenter(threads=1), Segmenter(threads=2), []
    for megapixels in SIZES:
        path = like_a_camera(photos[0], megapixels, scratch)
        calls = {
            "decoding": partial(decode, path),
            "one": lambda path=path: one.segment(path).mask,
            "two": lambda path=path: two.segment(path).mask,
        }
        calls |= {
            kind: lambda p=path, k=kind: make(
                two.segment(Photo(p, k in FULL_PICTURES)), Entry("", "", kinds=[k]), ""
            )
            for kind in KINDS
        }
        decoding, *others = interleaved_medians(calls, rounds=5, burst=2).values()
        title = f"{megapixels} MP, {path.stat().st_size / 1e6:.1f} MB"
        rows.append([title, f"{decoding:.1f}", *(f"{ms / decoding:.2f}" for ms in others)])
    yield table(["JPEG", "Pillow decodes, ms", "array, 1 thread", "array", *KINDS], rows)


def throughput(photos, scratch):
    rows = []
    for megapixels, count in FOLDER_SIZES.items():
        path = like_a_camera(photos[0], megapixels, scratch)
        folder, decoding, costs = copies(path, count), [], []
        for threads in "12":
            decoding.append(interleaved_medians({0: partial(decode, path)}, 1, burst=7)[0])
            costs.append(command_cost(folder, "--threads", threads))
        rates = [1000 / median(decoding), *(count / seconds for seconds, _ in costs)]
        cells = [*(f"{rate:.1f}" for rate in rates), f"{rates[2] / rates[0]:.2f}"]
        rows.append([f"{count} of {megapixels} MP", *cells, f"{costs[1][1]:.0f}"])
    header = ["JPEGs", "Pillow decodes", "1 thread", "2 threads", "times Pillow's rate", "peak MB"]
    yield table(header, rows)
    folder = copies(like_a_camera(photos[0], 2, scratch), 100)
    rates = [f"{100 / command_cost(folder, '--save', kind)[0]:.0f}" for kind in KINDS]
    yield table(["`--save`", *KINDS], [["100 of 2 MP", *rates]])


def start_up(photos, scratch):
    path = like_a_camera(photos[0], 0.4, scratch)
    runs = {
        "Python, importing the libraries": lambda: process_cost(sys.executable, "-c", IMPORTS),
        "`tongueseg segment`, one photo": lambda: command_cost(path),
        "`tongueseg --help`": lambda: process_cost(*COMMAND, "--help"),
    }
    costs = np.median([[run() for run in runs.values()] for _ in range(11)], axis=0)
    rows = [
        [title, f"{1000 * seconds:.0f}", f"{seconds / costs[0, 0]:.2f}", f"{megabytes:.0f}"]
        for title, (seconds, megabytes) in zip(runs, costs, strict=True)
    ]
    yield table(["whole process", "ms", "ratio", "peak MB"], rows)


def scale(photos, scratch):
    path, rows = like_a_camera(photos[0], 0.4, scratch), []
    for count in (2000, 20_000):
        arguments = *COMMAND, "segment", copies(path, count), "-o"
        time.sleep(SETTLING_SECONDS)  # a file that has only just been made is always read again
        with TemporaryDirectory() as output:
            (first, megabytes), (second, _) = (process_cost(*arguments, output) for _ in "12")
        cells = f"{1000 * first / count:.2f}", f"{megabytes:.0f}", f"{second / first:.3f}"
        rows.append([f"{count:,}", *cells])
    yield table(["photos", "ms a photo", "peak MB", "a second run, over the first"], rows)
