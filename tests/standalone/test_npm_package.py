"""`js/`, packed and installed in an empty folder, in Node and in Chromium."""

import json
import re
import shutil
import subprocess

import cv2
import numpy as np
import pytest
from browsers import expect
from support import BLANK, exif_with, iou

import tongueseg
from benchmarks.standalone import PACKAGE, file_server

EXAMPLES = PACKAGE.parent / "examples"
EVERY_SOURCE = """async () => {
    const segmenter = await (await import("/node_modules/tongueseg/src/browser.js")).load();
    const file = await (await fetch("/drawing.jpg")).blob();
    const image = Object.assign(new Image(), { src: "/drawing.jpg" });
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width: 768, height: 576 });
    const context = canvas.getContext("2d");
    context.drawImage(image, 0, 0);
    const sources = [file, await file.arrayBuffer(), image, canvas,
        context.getImageData(0, 0, 768, 576), new VideoFrame(canvas, { timestamp: 0 })];
    const results = await Promise.all(sources.map((source) => segmenter.segment(source)));
    return results.map(({ outline, mask }) => [outline, mask.filter(Boolean).length]);
}"""


def output_of(*arguments, cwd):
    done = subprocess.run(arguments, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    if not (npm := shutil.which("npm")):
        pytest.skip("needs Node.js and npm on the PATH")
    folder = tmp_path_factory.mktemp("app")
    output_of(npm, "pack", "--pack-destination", folder, cwd=PACKAGE)
    (folder / "package.json").write_text("{}")
    quietly = "--no-audit", "--no-fund", "--no-update-notifier", "--prefer-offline"
    output_of(npm, "install", *quietly, *folder.glob("*.tgz"), cwd=folder)
    for name in ("drawing.jpg", "segment.mjs"):
        shutil.copy(EXAMPLES / name, folder)
    return folder


# One test, so that the package is installed once however the tests are shared among processes.
def test_in_node_in_chromium_and_in_its_demo(app, visit_site, put, drawing):
    expected = tongueseg.segment(app / "drawing.jpg")
    turned = put("turned.jpg", np.rot90(drawing), exif=exif_with(6))
    for photo, box in {
        "drawing.jpg": expected.box,
        turned: expected.box,
        put("wall.png", BLANK): None,
    }.items():
        answer = json.loads(output_of("node", "segment.mjs", photo, cwd=app))
        assert answer["box"] == (box and pytest.approx(box, abs=3))

    with file_server(app) as address:
        page = visit_site(address)
        methods = set()
        page.context.on("request", lambda request: methods.add(request.method))
        for outline, area in page.evaluate(EVERY_SOURCE):
            polygon = np.array(outline, np.int32)
            assert cv2.contourArea(polygon) == area
            inside = cv2.fillPoly(np.zeros(expected.mask.shape, np.uint8), [polygon], 1)
            assert iou(inside > 0, expected.mask) > 0.97

        page.goto(f"{address}/node_modules/tongueseg/demo/")
        page.set_input_files("#file", app / "drawing.jpg")
        expect(page.locator("#status")).to_contain_text("Tongue found")
        page.click("#start")
        expect(page.locator("svg")).to_have_attribute("viewBox", "0 0 1024 768")
        expect(page.locator("polygon")).to_have_attribute("points", re.compile(r"\d"))
        assert methods == {"GET"}
