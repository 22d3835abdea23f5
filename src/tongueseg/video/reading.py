"""A video file's frames, upright, with their own times."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
import cv2
import numpy as np

from tongueseg.errors import VideoError
from tongueseg.geometry import Pixels
from tongueseg.io.photo.colour_spaces import HDR_CURVES, PRIMARIES
from tongueseg.io.photo.orientation import upright

MAX_PIXELS = 8192 * 4320
MAX_PIXEL_ASPECT = 4
# Not playlists, which name other files and addresses.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,yuv4mpegpipe"
# The EXIF orientation that does the same, by the signs of a display matrix's a, b, c and d.
ORIENTATIONS = {
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}
SHORTFALL = 0.25  # seconds by which frames may end before the stated duration


class Frame(NamedTuple):
    """One picture as a player shows it: RGB uint8 (H, W, 3), upright, with square pixels."""

    pixels: Pixels
    seconds: Fraction  # from the first frame


class Video:
    """Once its frames have been read, `damage` says why they ended early, if they did."""

    def __init__(self, container: av.container.InputContainer) -> None:
        self._container, self._stream = container, container.streams.video[0]
        self.rate = _exact(self._stream.average_rate or self._stream.guessed_rate or 30)
        self.stated_frames = self._stream.frames
        self.damage = ""
        codec = self._stream.codec_context
        stated = int(codec.color_primaries), int(codec.color_trc)
        self.cicp = stated if stated[0] in PRIMARIES or stated[1] in HDR_CURVES else None
        """H.273's numbers of its primaries and transfer curve, if those are far from sRGB's."""

    def frames(self) -> Iterator[Frame]:
        """Their times always rise, even where the file's do not."""
        first = last = None
        for frame in self._decoded():
            stated = (
                None if frame.pts is None else frame.pts * _exact(frame.time_base or 1 / self.rate)
            )
            if stated is None or (last is not None and stated <= last):
                stated = Fraction(0) if last is None else last + 1 / self.rate
            first, last = stated if first is None else first, stated
            yield Frame(self._as_shown(frame), stated - first)

    def _as_shown(self, frame: av.VideoFrame) -> Pixels:
        pixels: Pixels = frame.to_ndarray(format="rgb24")
        if (aspect := float(self._stream.sample_aspect_ratio or 1)) != 1:
            if not 1 / MAX_PIXEL_ASPECT <= aspect <= MAX_PIXEL_ASPECT:
                raise VideoError(
                    f"the video's pixels are said to be {aspect:g} times as wide as high"
                )
            pixels = cv2.resize(pixels, (max(round(frame.width * aspect), 1), frame.height))
        if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
            return pixels
        linear = np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]]
        signs = np.sign(linear) * (np.abs(linear) > np.abs(linear).max() / 2)
        return upright(pixels, ORIENTATIONS.get(tuple(signs.tolist()), 1))

    def _decoded(self) -> Iterator[av.VideoFrame]:
        packets, ends = 0, defaultdict[int, float](float)  # by stream
        try:
            for packet in self._container.demux():
                if packet.pts is not None and packet.time_base:
                    end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                    ends[packet.stream_index] = max(ends[packet.stream_index], end)
                if packet.stream_index != self._stream.index:
                    continue
                packets += packet.size > 0
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    self.damage = "some of its frames are damaged or cut off"
                    continue
                yield from (frame for frame in frames if isinstance(frame, av.VideoFrame))
        except av.FFmpegError as error:
            self.damage = f"it is truncated or damaged: {error.strerror}"
        duration = (self._container.duration or 0) / av.time_base
        if self.stated_frames:
            if packets < self.stated_frames and ends[self._stream.index] < duration - SHORTFALL:
                self.damage = (
                    f"it is truncated: it has {packets:,} of {self.stated_frames:,} frames"
                )
        elif (end := max(ends.values(), default=0)) < duration - SHORTFALL:  # sound may last longer
            self.damage = f"it is truncated: it has {end:.1f} of {duration:.1f} seconds"


def _exact(ratio: Any) -> Fraction:
    return Fraction(ratio.numerator, ratio.denominator)


@contextmanager
def open_video(path: Path) -> Iterator[Video]:
    """Raises `VideoError` for a file that is no video, or is past the limit."""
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
