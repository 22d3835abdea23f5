"""Fixtures for a real Chromium."""

import shutil

import cv2
import numpy as np
import pytest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def expect(actual):
    from playwright import sync_api

    sync_api.expect.set_options(timeout=30_000)
    return sync_api.expect(actual)


@pytest.fixture(scope="module")
def browser(tmp_path_factory, drawing):
    """Its camera shows the drawing moving sideways."""
    sync_api = pytest.importorskip("playwright.sync_api", reason="needs the dev extra")
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on the PATH")
    film = tmp_path_factory.mktemp("camera") / "film.y4m"
    large = cv2.resize(drawing, (1024, 768))
    frames = (
        cv2.cvtColor(np.roll(large, 40 * n, axis=1), cv2.COLOR_RGB2YUV_I420) for n in range(5)
    )
    header = b"YUV4MPEG2 W1024 H768 F5:1 Ip A1:1 C420jpeg\n"
    film.write_bytes(header + b"".join(b"FRAME\n" + frame.tobytes() for frame in frames))
    camera = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={film}"]
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*QUIET, *camera])


@pytest.fixture
def visit_site(browser):
    """Opens a page. It must raise no error, and ask nothing of any other server."""
    faults, contexts = [], []

    def visit(address, **options):
        contexts.append(browser.new_context(permissions=["camera"], **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        contexts[-1].on("request", lambda r: address in r.url or faults.append(r.url))
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
