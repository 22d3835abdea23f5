"""The tables of docs/performance.md: python -m benchmarks.speed PHOTOS"""

import argparse
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import features, files, review, service, tracking
from benchmarks.tables import table
from benchmarks.timing import interleaved_medians
from tongueseg import Segmenter, measure, segment
from tongueseg.io.photo import open_photo
from tongueseg.io.photo.finding import find_photos


def networks(photos, scratch):
    from benchmarks import networks  # only this part needs PyTorch

    return networks.run(photos, scratch)


def look_alikes(photos, others):
    """A photo without a tongue gets more passes: how many more, at worst?"""
    segmenter, rows = Segmenter(threads=1), []
    tongues = [np.asarray(photo.resize((768, 576))) for photo in photos]
    pairs = zip(cycle(tongues), (open_photo(photo.path).pixels for photo in find_photos(others)))
    calls = (
        {0: lambda p=a: segmenter.segment(p).mask, 1: lambda p=b: segmenter.segment(p).mask}
        for a, b in pairs
    )
    times = np.array([[*interleaved_medians(pair, 1, pause=0).values()] for pair in calls])
    usual = np.median(times[:, 0])
    for title, ms in {
        "tongues, median": usual,
        "look-alikes, median": np.median(times[:, 1]),
        "look-alikes, 95th percentile": np.percentile(times[:, 1], 95),
    }.items():
        rows.append([title, f"{ms:.1f}", f"{ms / usual:.2f}"])
    yield table(["", "ms, 1 thread", "ratio"], rows)


def measuring(photos, scratch):
    rows = []
    for title, sources in {
        "768x576 array": [np.asarray(photo.resize((768, 576))) for photo in photos[:20]],
        "12 MP JPEG": [files.like_a_camera(photos[0], 12, scratch)],
    }.items():
        calls = {
            "segment": lambda some=sources: [segment(source).mask for source in some],
            "measure": lambda some=sources: [*map(measure, some)],
        }
        first, second = (ms / len(sources) for ms in interleaved_medians(calls, 3, 2).values())
        rows.append([title, f"{first:.1f}", f"{second:.1f}", f"{second / first:.1f}"])
    folder = files.copies(files.like_a_camera(photos[0], 0.4, scratch), 600)
    first, second = (files.command_cost(folder, verb=v)[0] / 0.6 for v in ("segment", "measure"))
    rows.append(
        ["the command, 768x576 JPEGs", f"{first:.1f}", f"{second:.1f}", f"{second / first:.1f}"]
    )
    yield table(["", "segmenting, ms", "segmenting and measuring, ms", "ratio"], rows)


PARTS = {
    "latency": files.latency,
    "throughput": files.throughput,
    "start-up": files.start_up,
    "scale": files.scale,
    "service": service.run,
    "review": review.run,
    "tracking": tracking.run,
    "video": features.video_command,
    "measuring": measuring,
    "features": features.photo_features,
    "networks": networks,
}


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of photos with a tongue")
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=list(PARTS))
    parser.add_argument("--look-alikes", type=Path, help="a folder of photos without a tongue")
    parser.add_argument("--scratch", type=Path, default=Path("runs/speed"), help="and for the plot")
    arguments = parser.parse_args(argv)
    found = islice(find_photos(arguments.photos), 60)
    photos = [Image.fromarray(open_photo(photo.path).pixels) for photo in found]
    arguments.scratch.mkdir(parents=True, exist_ok=True)
    if arguments.look_alikes:
        print("## look-alikes\n", *look_alikes(photos, arguments.look_alikes), sep="\n")
    for part in arguments.parts:
        print(f"## {part}\n", *PARTS[part](photos, arguments.scratch), sep="\n", flush=True)


if __name__ == "__main__":
    main()
