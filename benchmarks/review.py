"""The review page in headless Chromium, which shares the cores with the server."""

import shutil
import subprocess
import time
from statistics import median

from benchmarks.files import copies, like_a_camera
from benchmarks.service import serving
from benchmarks.tables import table
from benchmarks.timing import COMMAND

FOLDERS = {0.4: 10_000, 12: 40}
HAS_THUMBNAILS = """() => {
    const shown = [...document.querySelectorAll("#photos img")]
        .filter((image) => image.y < innerHeight);
    return shown.length > 0 && shown.every((image) => image.naturalWidth);
}"""
# From a key to the frame that shows the next photo.
APPROVE = """async () => {
    const began = performance.now(), before = position.textContent;
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "a", bubbles: true }));
    while (position.textContent === before || result.ariaBusy === "true")
        await new Promise(requestAnimationFrame);
    return performance.now() - began;
}"""


def run(photos, scratch):
    from playwright.sync_api import sync_playwright

    rows = []
    for megapixels, count in FOLDERS.items():
        folder = copies(like_a_camera(photos[0], megapixels, scratch), count)
        if not (results := folder.with_name(f"{folder.name}-results")).exists():
            arguments = "segment", folder, "-o", results
            subprocess.run([*COMMAND, *arguments], check=True, capture_output=True)
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            with serving(("review", results)) as (_, port):
                began, marks = time.perf_counter(), []
                page.goto(f"http://127.0.0.1:{port}")
                for condition in ("document.querySelector('#photos button')", HAS_THUMBNAILS):
                    page.wait_for_function(condition)
                    marks.append(1000 * (time.perf_counter() - began))
                page.click("#photos button")
                page.wait_for_selector("#result[aria-busy=false]")
                steps = [page.wait_for_timeout(500) or page.evaluate(APPROVE) for _ in range(20)]
        cells = (f"{ms:.0f}" for ms in (*marks, median(steps), max(steps)))
        rows.append([f"{count:,} of {megapixels} MP", *cells])
    yield table(["", "the grid", "its thumbnails", "the next photo, median", "slowest of 20"], rows)
