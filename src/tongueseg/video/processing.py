"""From a video file to an overlay video, a table of frames and the best still."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from tongueseg.batch.layout import Status
from tongueseg.errors import VideoError
from tongueseg.files import numbered, replacing, write_atomically, write_pieces
from tongueseg.geometry import frame_of
from tongueseg.png import encode_mask, encode_picture
from tongueseg.spreadsheet import encode_table
from tongueseg.video.reading import Video
from tongueseg.video.stills import BestStill, Still, still_of
from tongueseg.video.tracker import Tracker
from tongueseg.video.writing import video_writer

HEADER = "frame,seconds,status,confidence,x0,y0,x1,y1,area_px,sharpness"
ENDINGS = ("-overlay.mp4", "-frames.csv", "-best.png", "-best-mask.png")


@dataclass
class Processed:
    overlay: Path
    table: Path
    still_path: Path
    frames: int = 0
    with_tongue: int = 0
    still: Still | None = None


def process(
    video: Video, source: Path, output: Path, tracker: Tracker, advance: Callable[[], None]
) -> Processed:
    frames = video.frames()
    if (first := next(frames, None)) is None:
        raise VideoError(f"{source}: it has no frame that can be decoded")
    overlay, table, still_path, mask_path = _free_paths(output, source.stem[:60])
    done, stills = Processed(overlay, table, still_path), BestStill()

    def rows() -> Iterator[list[object]]:
        size = frame_of(first.pixels).size
        with replacing(overlay) as part, video_writer(part, size, video.rate) as add:
            for number, frame in enumerate(chain([first], frames)):
                result = tracker.track(frame.pixels)
                add(result.overlay_array(), frame.seconds)
                status = Status.OK if result.found else Status.NO_TONGUE
                row = [number, round(float(frame.seconds), 4), status, round(result.confidence, 4)]
                if result.box:
                    stills.offer(still := still_of(number, frame, result))
                    yield [*row, *result.box, still.area, round(still.sharpness, 4)]
                else:
                    yield [*row, *[None] * 6]
                done.frames, done.with_tongue = number + 1, done.with_tongue + result.found
                advance()

    write_pieces(table, encode_table(HEADER.split(","), rows()))
    done.still = stills.best
    if done.still:
        write_atomically(still_path, encode_picture(done.still.frame.pixels))
        write_atomically(mask_path, encode_mask(done.still.result.mask))
    return done


def _free_paths(folder: Path, stem: str) -> list[Path]:
    """Phones give different videos the same name, so nothing is ever replaced."""
    choices = ([folder / f"{name}{ending}" for ending in ENDINGS] for name in numbered(stem))
    return next(paths for paths in choices if not any(map(os.path.lexists, paths)))
