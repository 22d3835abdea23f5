"""An H.264 file that keeps each frame's time, and carries no sound or metadata."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from tongueseg.geometry import Pixels, Size

TICK = Fraction(1, 90_000)
X264_OPTIONS = {"preset": "ultrafast", "crf": "21"}
BT601 = 6  # the matrix of OpenCV's conversion, which is six times as fast as FFmpeg's


@contextmanager
def video_writer(
    path: Path, size: Size, rate: Fraction
) -> Iterator[Callable[[Pixels, Fraction], None]]:
    """Yields the function that adds a frame at a time in seconds."""
    with av.open(f"file:{path.absolute()}", "w", "mp4") as container:
        stream = container.add_stream("libx264", rate.limit_denominator(1001), X264_OPTIONS)
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.width, codec.height = (length + length % 2 for length in size)
        codec.pix_fmt = "yuv420p"
        stream.time_base = codec.time_base = TICK
        codec.colorspace, codec.max_b_frames = BT601, 0

        def encode(pixels: Pixels, seconds: Fraction) -> None:
            if any(odd := [length % 2 for length in pixels.shape[:2]]):
                pixels = np.pad(pixels, [(0, odd[0]), (0, odd[1]), (0, 0)], "edge")
            if pixels.shape[:2] != (codec.height, codec.width):  # a stream may change its size
                pixels = cv2.resize(pixels, (codec.width, codec.height))
            planes: Pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420)
            frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
            frame.pts, frame.time_base = round(seconds / TICK), TICK
            container.mux(stream.encode(frame))

        yield encode
        container.mux(stream.encode())
