"""The page of `serve`, in Chromium."""

import csv
import io
import json
import re
import zipfile

import numpy as np
import pytest
from browsers import expect
from support import BLANK, encoded, opened

import tongueseg


@pytest.fixture
def visit(visit_site, address):
    return lambda address=address, **options: visit_site(address, **options)


def download(page, button):
    with page.expect_download() as started:
        page.click(button)
    return started.value.path()


def table_in(archive):
    return list(csv.DictReader(io.StringIO(archive.read("measurements.csv").decode("utf-8-sig"))))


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
    mask = opened(download(page, "#download"))
    assert np.array_equal(mask, tongueseg.segment(files[0]["buffer"]).mask)
    with zipfile.ZipFile(download(page, "#download-all")) as archive:
        table = table_in(archive)
        assert [row["status"] for row in table] == ["ok", "ok", "ok", "no_tongue", "error"]
        assert int(table[0]["area_px"]) == mask.sum()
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
    assert opened(download(page, "#download-photo")).shape[:2] == (768, 1024)
    with zipfile.ZipFile(download(page, "#download-all")) as archive:
        (row,) = table_in(archive)
        assert tongueseg.segment(archive.read(f"photos/{row['file']}")).found
        assert opened(archive.open(row["mask"])).shape == (768, 1024)


def test_it_asks_for_a_token(visit, serving, files):
    with serving("--token", "long-enough") as address:
        page = visit(address)
        page.set_input_files("#files", files[:1])
        page.fill("#token", "a-wrong-one")
        page.keyboard.press("Enter")
        expect(page.locator("#wrong-token")).to_be_visible()
        page.fill("#token", "long-enough")
        page.keyboard.press("Enter")
        expect(page.locator("#status")).to_have_text("Tongue found")


def test_it_waits_for_a_server_that_comes_back(visit, serving, files):
    with serving() as address:
        page = visit(address)
    page.set_input_files("#files", files[:2])
    expect(page.locator("#trouble")).to_contain_text("Trying again")
    with serving("--port", address.rpartition(":")[2]):
        expect(page.locator("#photos span")).to_have_text(["Tongue found"] * 2)
        expect(page.locator("#trouble")).to_be_hidden()


def test_photos_of_one_name_are_told_apart_and_outlast_their_files(visit, put, drawing):
    paths = put("monday/=a.jpg"), put("tuesday/=a.jpg", drawing[:500])
    page = visit()
    page.set_input_files("#files", paths)
    expect(page.locator("#photos span")).to_have_text(["Tongue found"] * 2)
    expect(page.locator("#photos b")).to_have_text(["=a.jpg", "=a~2.jpg"])
    paths[0].unlink()
    with zipfile.ZipFile(download(page, "#download-all")) as archive:
        table = table_in(archive)
        assert [row["file"] for row in table] == ["./=a.jpg", "./=a~2.jpg"]
        assert [len(opened(archive.open(row["mask"]))) for row in table] == [576, 500]


def test_a_dropped_folder(visit, put, tmp_path):
    put("study/p1/a.jpg"), put("study/p2/a.jpg")
    (tmp_path / "study/notes.txt").write_text("no photo")
    page = visit()
    dragged = {"items": [], "files": [str(tmp_path / "study")], "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for event in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": event, "x": 99, "y": 99, "data": dragged})
    expect(page.locator("#photos b")).to_have_text(["study/p1/a.jpg", "study/p2/a.jpg"])
    expect(page.locator("#photos span")).to_have_text(["Tongue found"] * 2)


def test_a_double_click_removes_one_and_a_reload_asks_first(visit, files):
    page, questions = visit(), []
    page.set_input_files("#files", files[:3])
    expect(page.locator("#photos span")).to_have_text(["Tongue found"] * 3)
    page.dblclick("#remove")
    expect(page.locator("#photos b")).to_have_text(["舌.tif", "舌.jpg"])
    page.on("dialog", lambda dialog: (questions.append(dialog.type), dialog.accept()))
    page.reload()
    assert questions == ["beforeunload"]


def test_errors_advice_and_zones_in_chinese(visit, files):
    page = visit(locale="zh-CN")
    huge = {"name": "huge.jpg", "mimeType": "image/jpeg", "buffer": bytes(33_000_000)}
    page.set_input_files("#files", [files[0], *files[3:], huge])
    expect(page.locator("#status")).to_have_text("已找到舌体")
    page.click("[data-view=zones]")
    expect(page.locator("#layers")).to_contain_text("舌尖")
    expect(page.locator("#legend")).to_contain_text("舌苔")
    for name, part, text in (
        ("wall.jpg", "#flags", "伸出舌头"),
        ("broken.jpg", "#status", "不是支持的图像格式"),
        ("huge.jpg", "#status", "过大"),
    ):
        page.click(f"#photos [title='{name}']")
        expect(page.locator(part)).to_contain_text(text)


def test_the_live_view_says_when_the_server_hangs_or_the_camera_goes(visit):
    page = visit()
    page.click("#start-camera")
    expect(page.locator("#live-outline")).to_have_attribute("d", re.compile("M"))
    page.route("**/v1/segment*", lambda _route: None)
    expect(page.locator("#hint")).to_have_text("The server does not answer.")
    page.evaluate("video.srcObject.getTracks()[0].dispatchEvent(new Event('ended'))")
    expect(page.locator("#trouble")).to_contain_text("camera was disconnected")


def test_a_double_click_during_a_switch_of_cameras_captures_once(visit):
    page = visit()
    page.click("#start-camera")
    expect(page.locator("#hint")).not_to_be_empty()
    page.evaluate("['switch-camera', 'capture', 'capture'].map(id => window[id].click())")
    expect(page.locator("#photos span")).to_have_text(["Tongue found"])
    expect(page.locator("#trouble")).to_be_hidden()


def test_a_failed_download_shows_on_a_phone(visit, files):
    page = visit(viewport={"width": 360, "height": 640})
    page.set_input_files("#files", files[:1])
    expect(page.locator("#status")).to_have_text("Tongue found")
    page.route("**/v1/segment*", lambda route: route.fulfill(status=422, json={"detail": "why"}))
    page.click("#download")
    expect(page.locator("#trouble")).to_have_text("why")
    expect(page.locator("#trouble")).to_be_in_viewport()
