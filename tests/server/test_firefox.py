"""Orientation and downloads in Firefox, which is driven over WebDriver BiDi."""

import json
import re
import shutil
import subprocess
import time
import zipfile
from itertools import count

import numpy as np
import pytest
from support import exif_with, iou, opened

client = pytest.importorskip("websockets.sync.client", reason="needs the server extra")

SHOWN_RED = """(async () => {
    const image = new Image();
    image.src = document.querySelector("#image").href.baseVal;
    await image.decode();
    const context = new OffscreenCanvas(8, 8).getContext("2d");
    context.drawImage(image, 0, 0, 8, 8);
    const red = context.getImageData(0, 0, 8, 8).data.filter((_, n) => n % 4 === 0);
    return JSON.stringify([image.naturalWidth, image.naturalHeight, ...red]);
})()"""


class Tab:
    def __init__(self, socket):
        self._socket, self._numbers = socket, count()
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.getTree")["contexts"][0]["context"]

    def send(self, method, **params):
        self._socket.send(
            json.dumps({"id": next(self._numbers), "method": method, "params": params})
        )
        return json.loads(self._socket.recv(60))["result"]

    def evaluate(self, expression):
        options = {"target": {"context": self.context}, "userActivation": True}
        return self.send("script.evaluate", expression=expression, awaitPromise=True, **options)[
            "result"
        ]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture
def tab(tmp_path):
    if not (firefox := shutil.which("firefox") or shutil.which("firefox-esr")):
        pytest.skip("needs Firefox on the PATH")
    (profile := tmp_path / "profile").mkdir()
    settings = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    settings |= {"network.dns.disabled": True}  # it has no business with any other host
    lines = (
        f"user_pref({json.dumps(key)}, {json.dumps(value)});" for key, value in settings.items()
    )
    (profile / "user.js").write_text("\n".join(lines))
    arguments = [firefox, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(filter(None, (re.search(r"ws://\S+", line) for line in process.stderr)))
            with client.connect(f"{address[0]}/session", proxy=None) as socket:
                yield Tab(socket)
        finally:
            process.terminate()


def test_turned_photos_are_shown_upright_and_downloaded(
    tab, address, put, drawing, truth, tmp_path
):
    names = "plain.jpg", "turned.jpg", "turned.png", "turned.webp"
    paths = [put(names[0]), *(put(n, np.rot90(drawing), exif=exif_with(6)) for n in names[1:])]
    tab.send("browsingContext.navigate", context=tab.context, url=address, wait="complete")
    picker = tab.evaluate("document.querySelector('#files')")
    tab.send("input.setFiles", context=tab.context, element=picker, files=[*map(str, paths)])
    eventually(
        lambda: tab.evaluate("document.querySelectorAll('#photos .ok').length")["value"] == 4
    )
    shown = []
    for name in names:
        tab.evaluate(f"document.querySelector(`#photos [title='{name}']`).click()")
        eventually(lambda: tab.evaluate("result.ariaBusy")["value"] == "false")
        shown.append(json.loads(tab.evaluate(SHOWN_RED)["value"]))
    assert shown[0][:2] == [768, 576]
    assert np.ptp(shown, axis=0).max() < 16

    tab.evaluate("document.querySelector('#download-all').click()")
    eventually(lambda: zipfile.is_zipfile(tmp_path / "tongueseg.zip"))
    with zipfile.ZipFile(tmp_path / "tongueseg.zip") as archive:
        results = json.loads(archive.read("results.json"))
        assert [iou(opened(archive.open(r["mask"])), truth) > 0.9 for r in results] == [True] * 4
