import json
import shutil
import zipfile

import cv2
import numpy as np
import pytest
from support import BLANK, encoded, opened

import tongueseg

sync_api = pytest.importorskip("playwright.sync_api", reason="needs the dev extra")
expect = sync_api.expect
expect.set_options(timeout=30_000)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="module")
def browser(tmp_path_factory, drawing):
    """Its camera shows the drawing moving sideways."""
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
def visit(browser, address):
    """Opens the page. It must raise no error, and ask nothing of any other server."""
    faults, contexts = [], []

    def visit(address=address, **options):
        contexts.append(browser.new_context(permissions=["camera"], **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda r: address in r.url or faults.append(r.url))
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def files(drawing):
    contents = {
        "<img src=x onerror=alert(1)>.jpg": encoded(drawing, "JPEG"),
        "舌.tif": encoded(drawing[::-1], "TIFF"),
        "舌.jpg": encoded(drawing, "JPEG"),
        "wall.jpg": encoded(BLANK, "JPEG"),
        "broken.jpg": b"no",
    }
    return [{"name": n, "mimeType": "image/jpeg", "buffer": c} for n, c in contents.items()]


def test_many_photos_and_their_download(visit, files):
    page = visit()
    page.set_input_files("#files", files)
    states = ["Tongue found"] * 3 + ["No tongue found", "Could not be read"]
    expect(page.locator("#photos span")).to_have_text(states)
    expect(page.locator("#name")).to_have_text(files[0]["name"])
    assert page.locator("img").count() == 0

    page.get_by_role("button", name="Mask").click()
    with page.expect_download() as one:
        page.click("#download")
    assert np.array_equal(opened(one.value.path()), tongueseg.segment(files[0]["buffer"]).mask)
    with page.expect_download() as everything:
        page.click("#download-all")
    with zipfile.ZipFile(everything.value.path()) as archive:
        results = json.loads(archive.read("results.json"))
        assert [result["file"] for result in results] == [file["name"] for file in files]
        for result, file in zip(results[:3], files, strict=False):
            mask = opened(archive.open(result["mask"]))
            assert np.array_equal(mask, tongueseg.segment(file["buffer"]).mask)
            assert result["measurements"]["area_px"] == mask.sum()

    page.get_by_text("broken.jpg").click()
    expect(page.locator("#status")).to_contain_text("not an image")


@pytest.mark.parametrize(
    "event",
    [
        "DragEvent('drop', {dataTransfer: files, bubbles: true})",
        "ClipboardEvent('paste', {clipboardData: files, bubbles: true})",
    ],
)
def test_dropping_and_pasting(visit, files, event):
    page = visit()
    page.evaluate(
        f"""bytes => {{
            const files = new DataTransfer();
            files.items.add(new File([new Uint8Array(bytes)], "a.jpg"));
            document.body.dispatchEvent(new {event});
        }}""",
        list(files[0]["buffer"]),
    )
    expect(page.locator("#status")).to_have_text("Tongue found")


def test_by_keyboard_in_chinese_on_a_phone(visit, files):
    page = visit(locale="zh-CN", viewport={"width": 360, "height": 740})
    with page.expect_file_chooser() as chooser:
        for key in ("Tab", "Tab", "Enter"):
            page.keyboard.press(key)
    chooser.value.set_files(files[:1])
    expect(page.locator("#status")).to_have_text("已找到舌体")
    expect(page.locator("#view")).to_have_attribute("viewBox", "0 0 768 576")
    page.press("#view", "+")
    assert page.get_attribute("#view", "viewBox").endswith(" 480 360")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.press("#language", "Enter")
    expect(page.locator("#status")).to_have_text("Tongue found")


def test_the_live_outline_follows_and_a_capture_is_full_size(visit):
    page, in_flight, most = visit(), set(), []
    page.on("request", lambda request: (in_flight.add(request), most.append(len(in_flight))))
    page.on("response", lambda response: in_flight.discard(response.request))
    page.click("#start-camera")
    places = set()
    while len(places) < 3:
        with page.expect_response("**/v1/segment*"):
            places.add(page.evaluate("document.getElementById('live-outline').getBBox().x") // 20)
        assert len(most) < 200
    assert max(most) == 1
    expect(page.locator("#hint")).not_to_be_empty()
    page.click("#capture")
    expect(page.locator("#status")).to_have_text("Tongue found")
    expect(page.locator("#view")).to_have_attribute("viewBox", "0 0 1024 768")
    assert page.evaluate("document.querySelector('video').srcObject") is None


def test_it_asks_for_a_token(visit, serving, files):
    with serving("--token", "long-enough") as address:
        page = visit(address)
        page.set_input_files("#files", files[:1])
        page.fill("#token", "long-enough")
        page.keyboard.press("Enter")
        expect(page.locator("#status")).to_have_text("Tongue found")
