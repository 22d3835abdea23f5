"""A video file's frames, upright, with their own times."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
import cv2

from tongueseg.errors import VideoError
from tongueseg.geometry import Pixels

MAX_PIXELS = 8192 * 4320
# Not playlists, which name other files and addresses.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,yuv4mpegpipe"
TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}
SHORTFALL = 0.25  # seconds by which frames may end before the stated duration


class Frame(NamedTuple):
    pixels: Pixels
    seconds: Fraction  # from the first frame


class Video:
    """Once its frames have been read, `damage` says why they ended early, if they did."""

    def __init__(self, container: av.container.InputContainer) -> None:
        self._container, self._stream = container, container.streams.video[0]
        self.rate = _exact(self._stream.average_rate or self._stream.guessed_rate or 30)
        self.stated_frames = self._stream.frames
        self.damage = ""

    def frames(self) -> Iterator[Frame]:
        first = last = None
        for frame in self._decoded():
            stated = (
                None if frame.pts is None else frame.pts * _exact(frame.time_base or 1 / self.rate)
            )
            if stated is None or (last is not None and stated <= last):
                stated = Fraction(0) if last is None else last + 1 / self.rate
            first, last = stated if first is None else first, stated
            pixels: Pixels = frame.to_ndarray(format="rgb24")
            if (turn := TURNS.get(round(frame.rotation) % 360)) is not None:
                pixels = cv2.rotate(pixels, turn)
            yield Frame(pixels, stated - first)

    def _decoded(self) -> Iterator[av.VideoFrame]:
        packets, end = 0, 0.0
        try:
            for packet in self._container.demux(self._stream):
                packets += packet.size > 0
                if packet.pts is not None and packet.time_base:
                    end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    self.damage = "some of its frames are damaged or cut off"
                    continue
                yield from (frame for frame in frames if isinstance(frame, av.VideoFrame))
        except av.FFmpegError as error:
            self.damage = f"it is truncated or damaged: {error.strerror}"
        duration = (self._container.duration or 0) / av.time_base
        alone = len(self._container.streams) == 1  # sound may go on for longer
        if self.stated_frames and packets < self.stated_frames and end < duration - SHORTFALL:
            self.damage = f"it is truncated: it has {packets:,} of {self.stated_frames:,} frames"
        elif not self.stated_frames and end < duration - (SHORTFALL if alone else 1):
            self.damage = f"it is truncated: it has {end:.1f} of {duration:.1f} seconds"


def _exact(ratio: Any) -> Fraction:
    return Fraction(ratio.numerator, ratio.denominator)


@contextmanager
def open_video(path: Path) -> Iterator[Video]:
    options = {"protocol_whitelist": "file", "format_whitelist": CONTAINERS}
    try:
        container = av.open(f"file:{path.absolute()}", container_options=options)
    except av.FFmpegError as error:
        raise VideoError(
            f"{path}: it is not a video in a supported format, or it was cut off before its index"
        ) from error
    with container:
        if not container.streams.video or not container.streams.video[0].codec_context:
            raise VideoError(f"{path}: it has no picture that can be decoded")
        codec = container.streams.video[0].codec_context
        if codec.width * codec.height > MAX_PIXELS:
            raise VideoError(f"{path}: its frames are larger than 8K")
        yield Video(container)
