"""Each remaining command and endpoint, on small and large input, against only decoding it."""

import os
from fractions import Fraction
from functools import partial
from tempfile import TemporaryDirectory

import av
import httpx
import numpy as np

from benchmarks.files import copies, decode, like_a_camera
from benchmarks.service import serving
from benchmarks.tables import table
from benchmarks.timing import COMMAND, interleaved_medians, process_cost
from tongueseg import segment
from tongueseg.io.png import encode_mask
from tongueseg.labels.format_names import WRITTEN_FORMATS
from tongueseg.video.writing import X264_OPTIONS, video_writer

YARDSTICK = "Pillow decodes"
SET_SIZES = {0.4: 200, 12: 24}
VIDEO_SIZES = {(640, 480): 300, (1920, 1080): 300, (3840, 2160): 40}
ENDPOINTS = (
    *(f"segment?output={output}" for output in ("json", "mask", "cutout", "overlay")),
    *(f"measure?output={output}" for output in ("json", "zones", "signs")),
)


def cost_of(*arguments):
    """In seconds and megabytes. OUT stands for a new folder."""
    with TemporaryDirectory() as folder:
        return process_cost(*COMMAND, *(str(a).replace("OUT", folder) for a in arguments))


def labelled_set(path, count):
    folder = path.with_name(f"set-{path.stem}")
    if not folder.exists():
        (folder / "masks").mkdir(parents=True)
        copies(path, count).rename(folder / "images")
        (folder / "masks/0.png").write_bytes(encode_mask(segment(path).mask))
        for number in range(1, count):
            os.link(folder / "masks/0.png", folder / f"masks/{number}.png")
    return folder


def commands_on(folder):
    return {
        "check": ["check", folder],
        "evaluate": ["evaluate", folder],
        "evaluate --report": ["evaluate", folder, "--report", "OUT/a.html"],
        **{
            f"convert --to {to}": ["convert", folder, "--to", to, "-o", "OUT"]
            for to in WRITTEN_FORMATS
        },
        "measure --masks": ["measure", folder / "images", "--masks", folder / "masks", "-o", "OUT"],
    }


def photo_features(photos, scratch):
    columns = []
    with serving() as (_, port), httpx.Client(trust_env=False, timeout=60) as client:

        def post(endpoint, content):
            address = f"http://127.0.0.1:{port}/v1/{endpoint}"
            client.post(address, files={"photo": content}).raise_for_status()

        for megapixels, count in SET_SIZES.items():
            path = like_a_camera(photos[0], megapixels, scratch)
            calls = {f"`/v1/{e}`": partial(post, e, path.read_bytes()) for e in ENDPOINTS}
            ms = interleaved_medians({YARDSTICK: partial(decode, path)} | calls, 3, 1)
            for title, arguments in commands_on(labelled_set(path, count)).items():
                ms[f"`{title}`"] = 1000 * cost_of(*arguments)[0] / count
            columns.append(ms)
    rows = [
        [title, *(f"{v:.1f}" for ms in columns for v in (ms[title], ms[title] / ms[YARDSTICK]))]
        for title in columns[0]
    ]
    yield table(["", *(t for size in SET_SIZES for t in (f"{size} MP, ms", "ratio"))], rows)


def _transcode(path):
    """A bare decode to RGB, and an encode with the overlay's settings."""
    with av.open(path) as source, av.open(path.with_stem("copy"), "w") as target:
        stream = target.add_stream("libx264", 30, X264_OPTIONS)
        stream.width, stream.height = source.streams.video[0].width, source.streams.video[0].height
        for frame in source.decode(video=0):
            pixels = frame.to_ndarray(format="rgb24")
            target.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        target.mux(stream.encode())


def video_command(photos, scratch):
    rows = []
    for size, count in VIDEO_SIZES.items():
        path, still = scratch / f"{size[1]}.mp4", np.asarray(photos[0].resize(size))
        with video_writer(path, size, Fraction(30)) as add:
            for number in range(count):
                add(
                    np.roll(still, round(size[0] / 30 * np.sin(number / 9)), 1),
                    Fraction(number, 30),
                )
        bare = interleaved_medians({0: partial(_transcode, path)}, 1, 1, False)[0] / 1000
        seconds, megabytes = cost_of("video", path, "-o", "OUT")
        cells = (f"{value:.0f}" for value in (count / bare, count / seconds, megabytes))
        rows.append([f"{count} frames of {size[0]}x{size[1]}", *cells, f"{seconds / bare:.1f}"])
    yield table(["", "PyAV alone", "`tongueseg video`", "peak MB", "time over PyAV's"], rows)
