"""An H.264 file that keeps each frame's time, and carries no sound or metadata."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import Colorspace

from tongueseg.geometry import Pixels, Size

TICK = Fraction(1, 90_000)
BT709 = 1


@contextmanager
def video_writer(
    path: Path, size: Size, rate: Fraction
) -> Iterator[Callable[[Pixels, Fraction], None]]:
    """Yields the function that adds a frame at a time in seconds."""
    with path.open("wb") as file, av.open(file, "w", "mp4") as container:
        stream = container.add_stream(
            "libx264", rate.limit_denominator(1001), {"preset": "superfast", "crf": "20"}
        )
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.width, codec.height = (length + length % 2 for length in size)
        codec.pix_fmt = "yuv420p"
        stream.time_base = codec.time_base = TICK
        codec.colorspace, codec.max_b_frames = BT709, 0

        def add(pixels: Pixels, seconds: Fraction) -> None:
            if any(odd := [length % 2 for length in pixels.shape[:2]]):
                pixels = np.pad(pixels, [(0, odd[0]), (0, odd[1]), (0, 0)], "edge")
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24").reformat(
                codec.width, codec.height, "yuv420p", dst_colorspace=Colorspace.ITU709
            )
            frame.pts, frame.time_base = round(seconds / TICK), TICK
            container.mux(stream.encode(frame))

        yield add
        container.mux(stream.encode())
