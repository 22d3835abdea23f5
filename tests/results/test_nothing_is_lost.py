import errno
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from support import BLANK, column, command, iou, opened, rows, run

from tongueseg.results.journal import open_journal


@pytest.fixture
def segment(tmp_path, out):
    return lambda *names, save="mask": run(
        "segment", *(tmp_path / name for name in names), "-o", out, "--save", save
    )


def fail_to_replace(monkeypatch, name, error):
    replace = Path.replace

    def failing(self, target):
        if target.name == name:
            raise error
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", failing)


@pytest.mark.parametrize("runs", [[("a", "b")], [("a",), ("b",)], [("a",), ("b",), ("b", "a")]])
def test_a_mask_is_never_given_to_another_photo(put, segment, out, drawing, truth, runs):
    put("a/x.jpg")
    put("b/x.jpg", drawing[::-1])
    for names in runs:
        assert segment(*names).code == 0
    masks = {Path(row["folder"]).name: row["mask"] for row in rows(out)}
    assert masks == {"a": "masks/x.png", "b": "masks/x~2.png"}
    assert iou(opened(out / masks["a"]), truth) > 0.9
    assert iou(opened(out / masks["b"]), truth[::-1]) > 0.9


def test_a_name_once_given_stays(put, segment, out):
    put("in/a.png")
    segment("in")
    put("in/a.jpg")
    segment("in")
    assert column(out, "mask") == {"a.jpg": "masks/a~2.png", "a.png": "masks/a.png"}


def test_a_moved_folder_keeps_its_names(tmp_path, put, segment, out):
    put("in/a.jpg")
    segment("in")
    (tmp_path / "in").rename(tmp_path / "moved")
    assert "1 photo had been done" in segment("moved").out
    assert [row["mask"] for row in rows(out)] == ["masks/a.png"]


def test_a_copied_project_keeps_its_corrections(tmp_path, put, truth):
    put("project/in/a.jpg")
    run("segment", tmp_path / "project/in", "-o", tmp_path / "project/out")
    put("project/out/masks/a.png", truth)
    copy = shutil.copytree(tmp_path / "project", tmp_path / "copy")
    assert "Kept 1 file" in run("segment", copy / "in", "-o", copy / "out").out
    assert [row["mask"] for row in rows(copy / "out")] == ["masks/a.png"]


def test_only_what_is_missing_or_changed_is_redone(put, segment, out, drawing, truth):
    for name in "abcd":
        put(f"in/{name}.jpg")
    segment("in", save="mask,overlay")
    overlay = (out / "overlays/b.jpg").read_bytes()
    (out / "masks/a.png").unlink()
    put("in/b.jpg", drawing[::-1])
    put("in/c.jpg", BLANK)
    assert "1 photo had been done" in segment("in").out
    assert iou(opened(out / "masks/a.png"), truth) > 0.9
    assert iou(opened(out / "masks/b.png"), truth[::-1]) > 0.9
    assert (out / "overlays/b.jpg").read_bytes() != overlay
    assert not list(out.glob("*/c.*"))
    assert len(rows(out)) == 4


def test_a_corrected_mask_is_kept(put, segment, out, truth):
    put("in/a.jpg")
    segment("in")
    corrected = put("out/masks/a.png", truth).read_bytes()
    for save in ("mask", "mask,crop", "mask"):
        assert "Kept 1 file" in segment("in", save=save).out
        assert (out / "masks/a.png").read_bytes() == corrected
        (row,) = rows(out)
        assert (row["mask"], "edited" in row["message"]) == ("masks/a.png", True)


def test_a_corrected_mask_is_not_passed_on_to_a_new_photo(put, segment, out, drawing, truth):
    put("card/IMG_1.jpg")
    segment("card")
    corrected = put("out/masks/IMG_1.png", truth).read_bytes()
    put("card/IMG_1.jpg", drawing[::-1])
    segment("card")
    assert (out / "masks/IMG_1.png").read_bytes() == corrected
    assert iou(opened(out / rows(out)[-1]["mask"]), truth[::-1]) > 0.9


def test_files_that_were_there_before_are_kept(put, segment, out, truth):
    put("in/a.jpg")
    label = put("out/masks/a.png", truth).read_bytes()
    (out / "results.csv").write_text("my notes")
    assert "results-edited-1.csv" in segment("in").out
    assert (out / "masks/a.png").read_bytes() == label
    assert (out / "results-edited-1.csv").read_text() == "my notes"
    assert column(out, "mask") == {"a.jpg": "masks/a~2.png"}
    segment("in")
    assert len(list(out.glob("*.csv"))) == 2


@pytest.mark.parametrize("inside", ["results", "."])
def test_outputs_are_not_read_back(tmp_path, put, inside):
    photos = {put(name): None for name in ("in/a.png", "in/crops/a.png", "in/masks/b.png")}
    before = [photo.read_bytes() for photo in photos]
    out = tmp_path / "in" / inside
    for _ in range(2):
        assert run("segment", tmp_path / "in", "-o", out, "--save", "mask,crop").code == 0
        assert sorted(column(out, "mask")) == ["a.png", "crops/a.png", "masks/b.png"]
    assert [photo.read_bytes() for photo in photos] == before


def test_an_earlier_results_folder_is_not_read_as_input(tmp_path, put, segment, out):
    put("in/a.jpg")
    run("segment", tmp_path / "in", "-o", tmp_path / "in/first")
    segment("in")
    assert list(column(out, "mask")) == ["a.jpg"]


def test_a_locked_table_loses_no_work(put, segment, out, monkeypatch):
    put("in/a.jpg")
    with monkeypatch.context() as patch:  # as Windows answers while Excel has the file open
        fail_to_replace(patch, "results.csv", PermissionError(errno.EACCES, "Access is denied"))
        done = segment("in")
    assert (done.code, "locked" in done.err, "results.csv" in done.err) == (1, True, True)
    assert "1 photo had been done" in segment("in").out
    assert column(out, "mask") == {"a.jpg": "masks/a.png"}


def test_a_full_disk_stops_the_run_and_it_resumes(put, segment, out, monkeypatch):
    for name in "abc":
        put(f"in/{name}.jpg")
    with monkeypatch.context() as patch:
        fail_to_replace(patch, "b.png", OSError(errno.ENOSPC, "No space left on device"))
        done = segment("in")
    assert (done.code, "No space left" in done.err) == (1, True)
    assert [path.name for path in (out / "masks").iterdir()] == ["a.png"]
    assert segment("in").code == 0
    assert list(column(out, "mask").values()) == [f"masks/{name}.png" for name in "abc"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes(tmp_path, put, segment, out, stop):
    photo = put("in/0.jpg")
    for number in range(1, 80):
        shutil.copy(photo, photo.with_stem(str(number)))
    as_in_a_terminal = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    arguments = command("segment", photo.parent, "-o", out, first=as_in_a_terminal)
    with subprocess.Popen(arguments) as process:
        while process.poll() is None and len(list(out.glob("masks/*.png"))) < 5:
            time.sleep(0.005)
        process.send_signal(stop)
    done = segment("in")
    assert (done.code, "had been done" in done.out, "edited" in done.out) == (0, True, False)
    assert column(out, "mask") == {f"{n}.jpg": f"masks/{n}.png" for n in range(80)}
    masks = [opened(path) for path in (out / "masks").iterdir()]
    assert len(masks) == 80
    assert all(np.array_equal(mask, masks[0]) for mask in masks)


def test_a_folder_takes_one_run_at_a_time(put, segment, out):
    put("in/a.jpg")
    segment("in")
    with open_journal(out, write=True):
        done = segment("in")
    assert (done.code, "another run" in done.err) == (1, True)
