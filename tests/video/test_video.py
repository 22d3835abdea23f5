import csv
import subprocess
from fractions import Fraction

import cv2
import numpy as np
import pytest
from support import BLANK, command, difference, iou, opened, run, run_apart

import tongueseg
from benchmarks.scenes import jitter, noisy

av = pytest.importorskip("av", reason="needs the video extra")


def film(path, frames, milliseconds=None, rotation=0, adjust=lambda stream: None, **options):
    with av.open(path, "w", container_options=options) as container:
        stream = container.add_stream("libx264", 25, {"preset": "ultrafast", "crf": "16", "g": "2"})
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.time_base = stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        adjust(stream)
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
    run_network = type(segmenter.model).logits
    monkeypatch.setattr(
        type(segmenter.model), "logits", lambda *a: looks.append(1) or run_network(*a)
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


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_every_display_matrix_is_applied(tmp_path, drawing, degrees, mirrored):
    shown = np.roll(drawing, 60, axis=1)
    # FFmpeg turns anticlockwise first, and then mirrors.
    stored = np.rot90(shown[:, ::-1] if mirrored else shown, -degrees // 90)
    path = film(
        tmp_path / "a.mp4",
        [stored],
        adjust=lambda s: s.set_display_rotation(degrees, hflip=mirrored),
    )
    assert run("video", path, "-o", tmp_path / "out").code == 0
    assert difference(opened(tmp_path / "out/a-best.png"), shown) < 4


def test_pixels_that_are_not_square_are_stretched(tmp_path, drawing):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    path = film(tmp_path / "a.mp4", [cv2.resize(drawing, (576, 576))], adjust=widen)
    assert run("video", path, "-o", tmp_path / "out").code == 0
    assert difference(opened(tmp_path / "out/a-best.png"), drawing) < 4


def test_an_hdr_still_is_not_measured_as_srgb(tmp_path, drawing):
    def as_hlg(stream):
        stream.codec_context.color_primaries, stream.codec_context.color_trc = 9, 18

    run("video", film(tmp_path / "a.mp4", [drawing], adjust=as_hlg), "-o", tmp_path / "out")
    with pytest.raises(tongueseg.PhotoError, match="HLG"):
        tongueseg.measure(tmp_path / "out/a-best.png")


def test_sound_may_outlast_the_picture(tmp_path, drawing):
    def add_sound(stream):
        sound = stream.container.add_stream("pcm_s16le", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 32000), np.int16), "s16", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        stream.container.mux(sound.encode(silence))

    path = film(tmp_path / "a.mkv", [drawing] * 3, adjust=add_sound)
    assert run("video", path, "-o", tmp_path / "out").code == 0


def test_two_runs_at_once_on_videos_of_one_name(tmp_path, drawing):
    counts = {"a": 40, "b": 50}
    for folder, count in counts.items():
        (tmp_path / folder).mkdir()
        film(tmp_path / folder / "clip.mp4", [drawing] * count)
    out = tmp_path / "out"
    runs = [
        subprocess.Popen(command("video", tmp_path / f / "clip.mp4", "-o", out)) for f in counts
    ]
    assert [process.wait() for process in runs] == [0, 0]
    lengths = [len(path.read_bytes().splitlines()) - 1 for path in out.glob("*.csv")]
    assert sorted(lengths) == [40, 50]
    assert len(list(out.iterdir())) == 8


def test_a_failed_write_is_explained_and_leaves_nothing(tmp_path, drawing):
    pytest.importorskip("resource")
    path = film(tmp_path / "a.mp4", list(noisy(drawing, 20)))
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))"
    done = run_apart("video", path, "-o", tmp_path / "out", first=limit)
    assert done.code == 1
    assert done.err.startswith("error: cannot write")
    assert not list((tmp_path / "out").iterdir())
