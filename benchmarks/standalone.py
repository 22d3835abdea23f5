"""The tables of docs/apps.md: python -m benchmarks.standalone DATA, after `npm install`"""

import argparse
import shutil
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cv2
import numpy as np

from benchmarks.accuracy import SETS, VERDICT_SETS
from benchmarks.tables import table
from benchmarks.timing import COMMAND, interleaved_medians
from tongueseg import Segmenter
from tongueseg._utils.parallel import in_order
from tongueseg.datasets.dataset import find_samples
from tongueseg.geometry import iou
from tongueseg.inference.runtime import PROVIDERS, open_session
from tongueseg.io.jpeg import encode_jpeg

PACKAGE = Path(__file__).parents[1] / "js"
PACKAGED_GRAPH = PACKAGE / "model" / "tongueseg.onnx"
FRAME_RATES = """async (options) => {
    const { load } = await import("/tongueseg/src/browser.js");
    const segmenters = await Promise.all(options.map(load));
    const photo = await createImageBitmap(await (await fetch("/frame.jpg")).blob());
    const times = options.map(() => []);
    for (let round = 0; round < 60; round++) {
        for (const [n, segmenter] of segmenters.entries()) {
            const frame = new VideoFrame(photo, { timestamp: round }), began = performance.now();
            if (!(await segmenter.segment(frame)).found) throw new Error("no tongue was found");
            times[n].push(performance.now() - began);
            frame.close();
        }
    }
    return times.map((some) => 1000 / some.sort((a, b) => a - b)[30]);
}"""


class _Files(SimpleHTTPRequestHandler):
    def end_headers(self):
        if self.server.isolates:  # as a page must be to have threads
            self.send_header("Cross-Origin-Opener-Policy", "same-origin")
            self.send_header("Cross-Origin-Embedder-Policy", "require-corp")
        super().end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def file_server(folder, isolates=False):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=folder)) as server:
        server.isolates = isolates
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def graph_mask(threads):
    session = open_session(PACKAGED_GRAPH, threads, PROVIDERS["cpu"])
    return lambda pixels: session.run(["mask"], {"photo": pixels[None]})[0]


def agreement(data):
    segmenter, graph, rows = Segmenter(threads=1), graph_mask(1), []

    def compared(sample):
        pixels, truth = sample.read()
        ours, its = segmenter.segment(pixels).mask, graph(pixels) > 0
        between = iou(ours, its) if ours.any() and its.any() else np.nan
        return ours.any() == its.any(), between, iou(ours, truth) - iou(its, truth)

    for name in (*SETS, "signs", *VERDICT_SETS):
        samples = find_samples(data / name / "test")
        same, between, lost = np.array([row for _, row in in_order(compared, samples)]).T
        overlap = "" if np.isnan(between).all() else f"{np.nanmean(between):.4f}"
        loss = f"{lost.mean():.4f}" if name in SETS else ""
        rows.append([name, f"{same.sum():.0f} of {len(same)}", overlap, loss])
    return table(
        ["", "same verdict", "IoU with Python's mask", "IoU lost against the labels"], rows
    )


def speed(data):
    photos, rows = [s.read()[0] for s in find_samples(data / "biohit/test")[:10]], []
    for size in ((768, 576), (1280, 720), (4032, 3024)):
        arrays, cells = [cv2.resize(pixels, size) for pixels in photos], []
        for threads in (1, 2):
            segmenter, graph = Segmenter(threads=threads), graph_mask(threads)
            calls = {
                "Python": lambda s=segmenter, a=arrays: [s.segment(pixels).mask for pixels in a],
                "graph": lambda g=graph, a=arrays: [*map(g, a)],
            }
            python, its = (ms / len(arrays) for ms in interleaved_medians(calls, 5, 1).values())
            cells += [f"{its:.1f}", f"{its / python:.2f}"]
        rows.append(["x".join(map(str, size)), *cells])
    return table(["", "ms, 1 thread", "over Python's", "ms, 2 threads", "over Python's"], rows)


def in_browser(data):
    from playwright.sync_api import sync_playwright

    subprocess.run([shutil.which("npm"), "run", "--silent", "site"], cwd=PACKAGE, check=True)
    site, photos = PACKAGE / "site", data / "biohit/test/images"
    if not (site / "float.onnx").exists():
        for step in (
            ["shipped", "--photos", photos, "-o", site / "network.onnx"],
            [site / "network.onnx", "--standalone", "-o", site / "float.onnx"],
        ):
            subprocess.run([*COMMAND, "export", *step], check=True, capture_output=True)
    frame = cv2.resize(find_samples(photos.parent)[0].read()[0], (1280, 720))
    (site / "frame.jpg").write_bytes(encode_jpeg(frame))
    models, rows = {"int8": "/tongueseg/model/tongueseg.onnx", "float": "/float.onnx"}, []
    try:
        with sync_playwright() as playwright, file_server(site, isolates=True) as address:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            for threads in (1, 2):
                page.goto(f"{address}/tongueseg/")
                options = [{"model": model, "threads": threads} for model in models.values()]
                rows.append([threads, *(f"{n:.1f}" for n in page.evaluate(FRAME_RATES, options))])
    finally:
        (site / "frame.jpg").unlink()  # the folder may be published
    return table(["threads", *models], rows)


PARTS = {"agreement": agreement, "speed": speed, "browser": in_browser}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    for part in arguments.parts:
        print(PARTS[part](arguments.data), flush=True)
