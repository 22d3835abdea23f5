"""`tongueseg review`: whole jobs in Chromium, and its guards over HTTP."""

import csv
import re
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import numpy as np
import pytest
from browsers import expect
from support import BLANK, column, encoded, iou, opened, run

import tongueseg


@pytest.fixture
def study(tmp_path, put, drawing, serving):
    """Four measured photos under review. `restart` kills the server and starts it again."""
    put("in/P1_1.jpg"), put("in/P2_1.png", np.roll(drawing, 60, axis=1)), put("in/wall.jpg", BLANK)
    (tmp_path / "in/zz.jpg").write_text("no photo")
    out, pattern = tmp_path / "out", r"(?P<patient>P\d)_(?P<visit>\d)"
    run("measure", tmp_path / "in", "-o", out, "--patient-pattern", pattern)
    with ExitStack() as stack:
        address = stack.enter_context(serving(out, name="review"))
        client = httpx.Client(base_url=f"{address}/v1/", timeout=60, trust_env=False)

        def table():
            lines = client.get("files/table").content.decode("utf-8-sig").splitlines()
            return {row["file"]: row for row in csv.DictReader(lines)}

        def mask(name):
            table()  # which waits for the files to follow
            return opened(out / f"masks/{name}.png")

        def change(number, action, **more):
            revision = client.get(f"photos/{number}").json()["revision"]
            asked = {"revision": revision, "action": action} | more
            return client.post(f"photos/{number}", json=asked)

        def restart():
            stack.close()
            stack.enter_context(serving(out, "--port", address.rpartition(":")[2], name="review"))

        with client:
            yield SimpleNamespace(
                **{"out": out, "address": address, "client": client, "kill": stack.close},
                **{"table": table, "mask": mask, "change": change, "restart": restart},
            )


@pytest.fixture
def open_photo(visit_site, study):
    def opened_page(name, **options):
        page = visit_site(study.address, **options)
        page.click(f"#photos [title='{name}']")
        shows(page, name)
        return page

    return opened_page


def shows(page, name):
    expect(page.locator("#name")).to_have_text(name)
    expect(page.locator("#result")).to_have_attribute("aria-busy", "false")


def on_screen(page, point):
    return page.evaluate(
        """([x, y]) => {
            const p = new DOMPoint(x, y).matrixTransform(view.getScreenCTM());
            return [p.x, p.y];
        }""",
        [float(value) for value in point],
    )


def saved(page):
    return page.expect_response(lambda response: response.request.method == "POST")


def drag(page, *points):
    with saved(page):
        page.mouse.move(*on_screen(page, points[0]))
        page.mouse.down()
        for point in points[1:]:
            page.mouse.move(*on_screen(page, point), steps=3)
        page.mouse.up()


def test_a_study_is_reviewed_by_keyboard(visit_site, study):
    page = visit_site(study.address)
    expect(page.locator("#filters b")).to_have_text(list("44101000"))
    page.click("#filters [name=no_tongue]")
    expect(page.locator("#photos b")).to_have_text(["wall.jpg"])
    page.click("#filters [name=all]")
    page.uncheck("#doubtful-first")
    page.click("#photos button")
    for name, key in {"P1_1.jpg": "a", "P2_1.png": "n", "wall.jpg": "a", "zz.jpg": "x"}.items():
        shows(page, name)
        page.keyboard.press(key)
    expect(page.locator("#filters b")).to_have_text(list("40200211"))

    with page.expect_download() as started:
        page.click("#download-table")
    assert started.value.path().read_bytes() == (study.out / "measurements.csv").read_bytes()
    assert [(row["patient"], row["status"], row["review"]) for row in study.table().values()] == [
        ("P1", "ok", "approved"),
        ("P2", "no_tongue", "corrected"),
        ("", "no_tongue", "approved"),
        ("", "excluded", "excluded"),
    ]
    assert not (study.out / "masks/P2_1.png").exists()
    methods = (study.out / "methods.md").read_text(encoding="utf-8")
    assert "2 approved, 1 corrected and 1 excluded" in methods


def test_the_brush_and_the_handles_with_undo_and_redo(open_photo, study):
    first, page = study.mask("P1_1"), open_photo("P1_1.jpg")
    rows, columns = np.nonzero(first)
    centre, beside = (columns.mean(), rows.mean()), (columns.max() + 25, round(rows.mean()))
    page.keyboard.press("b")
    drag(page, centre, beside)
    brushed = study.mask("P1_1")
    assert brushed[beside[::-1]]
    assert brushed[first].all()
    assert study.table()["P1_1.jpg"]["area_px"] == str(brushed.sum())
    for key, expected, review in (("z", first, "unreviewed"), ("y", brushed, "corrected")):
        with saved(page):
            page.keyboard.press(key)
        assert np.array_equal(study.mask("P1_1"), expected)
        assert study.table()["P1_1.jpg"]["review"] == review

    page.keyboard.press("h")
    top = columns[0], rows[0]  # where the first handle is
    drag(page, top, (top[0], top[1] - 20))
    pulled = study.mask("P1_1")
    assert np.nonzero(pulled)[0].min() == pytest.approx(top[1] - 20, abs=2)
    assert np.array_equal(pulled[beside[1] :], brushed[beside[1] :])


def test_drawing_a_box_and_an_angle(open_photo, study, truth):
    page = open_photo("P1_1.jpg")
    page.click("#zoom-fit")
    page.keyboard.press("d")
    drag(page, (100, 100), (300, 100), (300, 250), (100, 250), (100, 102))
    assert study.mask("P1_1").sum() == pytest.approx(200 * 150, rel=0.03)
    rows, columns = np.nonzero(truth)
    page.keyboard.press("f")
    drag(page, (columns.min(), rows.min()), (columns.max(), rows.max()))
    assert iou(study.mask("P1_1"), truth) > 0.9
    page.keyboard.press("r")
    drag(page, (400, 200), (300, 300))
    table = study.table()
    assert float(table["P1_1.jpg"]["angle"]) == pytest.approx(45, abs=1)
    assert [row["angle_source"] == "given" for row in table.values()] == [True] + [False] * 3


def test_correcting_by_touch_and_by_keys_alone(open_photo, study):
    page = open_photo("wall.jpg", has_touch=True, viewport={"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.tap("[data-tool=draw]")
    page.locator("#view").scroll_into_view_if_needed()
    with saved(page):
        for corner in ((60, 40), (260, 40), (260, 200), (60, 200), (60, 40)):
            page.touchscreen.tap(*on_screen(page, corner))
    drawn = study.mask("wall")
    assert drawn.sum() == pytest.approx(200 * 160, rel=0.03)
    with saved(page):
        for key in ("b", "Space", *["Shift+ArrowRight"] * 6, "Space"):
            page.keyboard.press(key)
    assert study.mask("wall")[120, 275]


def test_a_kill_a_reload_and_a_second_tab_lose_nothing(open_photo, study):
    page, other = open_photo("P1_1.jpg"), open_photo("P1_1.jpg")
    page.keyboard.press("b")
    drag(page, (384, 300), (520, 300))
    study.restart()
    other.keyboard.press("a")  # of the outline that it still shows
    expect(other.locator("#trouble")).to_contain_text("changed elsewhere")
    page.reload()
    expect(page.locator("#status")).to_have_text("Tongue found · corrected")
    assert study.mask("P1_1")[300, 520]


def test_a_command_meanwhile_is_told_why_and_later_keeps_the_decisions(study, tmp_path):
    study.change(1, "approve")
    study.change(2, "draw", lines=[[[100, 100], [299, 100], [299, 299], [100, 299]]])
    refused = run("measure", tmp_path / "in", "-o", study.out)
    assert refused.code == 1
    assert "`tongueseg review`" in refused.err
    approved = opened(study.out / "masks/P1_1.png")
    study.kill()
    run("measure", tmp_path / "in", "-o", study.out, "--redo", "--accurate")
    areas = column(study.out, "area_px", "measurements.csv")
    assert [areas["P1_1.jpg"], areas["P2_1.png"]] == [str(approved.sum()), "40000"]


def test_a_clinic_collects_into_a_new_folder(visit_site, serving, tmp_path, drawing):
    with serving(out := tmp_path / "clinic", name="review") as address:
        page, content = visit_site(address), encoded(drawing, "JPEG")
        page.set_input_files("#files", {"name": "a.jpg", "mimeType": "", "buffer": content})
        expect(page.locator("#status")).to_have_text("Tongue found · unreviewed")
        page.keyboard.press("g")
        page.click("#start-camera")
        page.click("#capture")
        expect(page.locator("#name")).to_contain_text("capture-")
        expect(page.locator("#status")).to_have_text("Tongue found · unreviewed")
        page.keyboard.press("g")
        with page.expect_download():
            page.click("#download-table")
    assert (out / "photos/a.jpg").read_bytes() == content
    times = column(out, "captured", "measurements.csv")
    assert times.pop("a.jpg") == ""
    ((name, time),) = times.items()
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d", time)
    assert tongueseg.segment(out / "photos" / name).found


def test_it_serves_and_stores_only_within_the_folder(study, drawing, tmp_path):
    client = study.client
    assert client.get("photos/99/picture").status_code == 404
    assert client.get("files/..%2Fjournal.sqlite").status_code == 404
    assert client.get("photos", headers={"Host": "elsewhere.example"}).status_code == 400
    foreign = {"Origin": "https://elsewhere.example"}
    assert client.post("photos/1", json={}, headers=foreign).status_code == 403
    assert study.change(1, "brush", lines=[[[1, "x"]]]).status_code == 422

    def add(name, content):
        return client.post("photos", params={"name": name}, files={"photo": content})

    assert add("bad.jpg", b"no").status_code == 422
    for height in (500, 520, 520):  # an upload that is repeated is stored once
        add("../../up.html", encoded(drawing[:height], "JPEG"))
    stored = sorted(path.relative_to(study.out).as_posix() for path in tmp_path.rglob("up*.jpeg"))
    assert stored == ["photos/up.html.jpeg", "photos/up.html~2.jpeg"]


def test_a_folder_of_photos_is_not_taken_for_results(put):
    done = run("review", (photo := put("in/a.jpg")).parent)
    assert "is not a results folder" in done.err
    assert list(photo.parent.iterdir()) == [photo]


def test_an_excluded_photo_is_left_out_of_figures_and_sets(study, tmp_path):
    for number in (1, 4):
        study.change(number, "exclude")
    assert study.table()["P1_1.jpg"]["area_px"] == ""
    study.kill()
    assert run("convert", study.out, "--to", "masks", "-o", tmp_path / "set").code == 0
    assert sorted(path.name for path in (tmp_path / "set/images").iterdir()) == [
        "P2_1.png",
        "wall.jpg",
    ]
