import csv
from fractions import Fraction

import cv2
import numpy as np
import pytest
from support import BLANK, iou, opened, run

import tongueseg
from benchmarks.scenes import jitter, noisy

av = pytest.importorskip("av", reason="needs the video extra")


def film(path, frames, milliseconds=None, rotation=0, **options):
    with av.open(path, "w", container_options=options) as container:
        stream = container.add_stream("libx264", 25, {"preset": "ultrafast", "crf": "16", "g": "2"})
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.time_base = stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for number, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            frame.pts = milliseconds[number] if milliseconds else 40 * number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def table(folder):
    with next(folder.glob("*-frames.csv")).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_still_scene_jitters_less_than_half_as_much(drawing):
    frames, tracker = list(noisy(drawing, 40)), tongueseg.Tracker()
    tracked = [tracker.track(frame).mask for frame in frames]
    assert jitter(tracked[10:]) < 0.5 * jitter([tongueseg.segment(f).mask for f in frames[10:]])


@pytest.mark.parametrize("speed", [1, 6, 60])
def test_a_moving_tongue_is_not_trailed(drawing, speed):
    tracker, lags = tongueseg.Tracker(), []
    for number, frame in enumerate(noisy(drawing, min(25, 360 // speed))):
        frame = np.roll(frame, speed * number - 150, axis=1)
        masks = tracker.track(frame).mask, tongueseg.segment(frame).mask
        assert iou(*masks) > 0.97
        lags.append(np.subtract(*(np.nonzero(mask)[1].mean() for mask in masks)))
    assert abs(np.mean(lags)) < 1


def test_it_looks_once_a_frame_and_recovers(drawing, truth, monkeypatch):
    segmenter, looks = tongueseg.Segmenter(), []
    run_network = type(segmenter.model).__call__
    monkeypatch.setattr(
        type(segmenter.model), "__call__", lambda *a: looks.append(1) or run_network(*a)
    )
    tracker = tongueseg.Tracker(segmenter)
    tracker.track(drawing)
    looks.clear()
    assert all(tracker.track(drawing).found for _ in range(10))
    assert len(looks) == 10
    assert not tracker.track(cv2.resize(BLANK, (768, 576))).found
    assert iou(tracker.track(np.roll(drawing, 250, axis=1)).mask, np.roll(truth, 250, axis=1)) > 0.9
    assert iou(tracker.track(drawing[::2, ::2]).mask, truth[::2, ::2]) > 0.9


def test_a_turned_video_with_uneven_times(tmp_path, drawing, truth):
    small = cv2.warpAffine(drawing, cv2.getRotationMatrix2D((384, 288), 0, 0.8), (768, 576))
    blurred, wall = cv2.GaussianBlur(drawing, (0, 0), 3), cv2.resize(BLANK, (768, 576))
    frames, times = [wall, small, blurred, drawing, blurred, wall], [0, 30, 100, 110, 500, 533]
    path = film(tmp_path / "舌.mp4", [np.rot90(frame) for frame in frames], times, rotation=-90)
    done = run("video", path, "-o", tmp_path / "out")
    assert (done.code, "best still is frame 3" in done.out) == (0, True), done.err
    rows = table(tmp_path / "out")
    assert [row["status"] for row in rows] == ["no_tongue", *["ok"] * 4, "no_tongue"]
    assert [round(1000 * float(row["seconds"])) for row in rows] == times
    assert iou(opened(tmp_path / "out/舌-best-mask.png"), truth) > 0.9
    with av.open(tmp_path / "out/舌-overlay.mp4") as overlay:
        written = list(overlay.decode(video=0))
    assert [round(1000 * frame.time) for frame in written] == times
    assert np.abs(written[3].to_ndarray(format="rgb24").astype(int) - drawing).mean() < 4

    run("video", path, "-o", tmp_path / "out")
    assert len(list((tmp_path / "out").iterdir())) == 8


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_truncated_file_gives_the_frames_it_has(tmp_path, drawing, name):
    options = {"movflags": "faststart"} if name == "a.mp4" else {}
    path = film(tmp_path / name, list(noisy(drawing[::3, ::3], 30)), **options)
    assert run("video", path, "-o", tmp_path / "whole").code == 0
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    done = run("video", path, "-o", tmp_path / "out")
    assert (done.code, "truncated" in done.err) == (1, True)
    assert 10 < len(table(tmp_path / "out")) < 20


def test_only_a_video_file_is_read(tmp_path, drawing):
    film(tmp_path / "a.mp4", [drawing])
    (tmp_path / "list.txt").write_text("ffconcat version 1.0\nfile a.mp4\n")
    done = run("video", tmp_path / "list.txt", "-o", tmp_path / "out")
    assert (done.code, "not a video" in done.err, (tmp_path / "out").exists()) == (1, True, False)
