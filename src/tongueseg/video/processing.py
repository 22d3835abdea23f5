"""From a video file to an overlay video, a table of frames and the best still."""

import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from tongueseg._utils.files import PART_SUFFIX, numbered, replacing, write_atomically, write_pieces
from tongueseg._utils.parallel import in_order
from tongueseg._utils.reporting import Advance
from tongueseg.errors import OutputError, VideoError
from tongueseg.geometry import frame_of
from tongueseg.inference.segmentation import Segmentation
from tongueseg.inference.tracker import Tracker
from tongueseg.io.png import encode_picture
from tongueseg.io.spreadsheet import encode_table
from tongueseg.video.reading import Frame, Video
from tongueseg.video.stills import BestStill, Still, still_of
from tongueseg.video.writing import video_writer

HEADER = "frame,seconds,status,confidence,x0,y0,x1,y1,area_px,sharpness"
ENDINGS = ("-overlay.mp4", "-frames.csv", "-best.png", "-best-mask.png")

Tracked = tuple[int, Frame, Segmentation]  # with the frame's number first


@dataclass
class Processed:
    """The files that were written, and counts of frames."""

    overlay: Path
    table: Path
    still_path: Path
    frames: int = 0
    with_tongue: int = 0
    still: Still | None = None


def process(
    video: Video, source: Path, output: Path, tracker: Tracker, advance: Advance
) -> Processed:
    """Write the outputs into the folder `output`, named after `source`."""
    frames = video.frames()
    if (first := next(frames, None)) is None:
        raise VideoError(f"{source}: it has no frame that can be decoded")
    stills = BestStill()

    def rows(done: Processed) -> Generator[list[object]]:
        size = frame_of(first.pixels).size
        with replacing(done.overlay) as part, video_writer(part, size, video.rate) as add:

            def finish(tracked: Tracked) -> Still | None:
                _, frame, result = tracked
                add(result.overlay_array(), frame.seconds)
                return still_of(*tracked) if result else None

            # One thread decodes and tracks, while another draws, encodes and judges.
            numbered_frames = enumerate(chain([first], frames))
            tracked = ((n, frame, tracker.track(frame.pixels)) for n, frame in numbered_frames)
            with closing(in_order(finish, tracked, 1)) as finished:
                yield from _rows(finished, done, stills, advance)

    try:
        with _reserved(output, source.stem[:60]) as (overlay, table, still_path, mask_path):
            done = Processed(overlay, table, still_path)
            with closing(rows(done)) as lines:
                write_pieces(table, encode_table(HEADER.split(","), lines))
            if still := stills.best:
                write_atomically(still_path, encode_picture(still.frame.pixels, video.cicp))
                write_atomically(mask_path, still.result.to_png())
    except OSError as error:
        raise OutputError(f"cannot write to {output}: {error.strerror}") from error
    done.still = stills.best
    return done


def _rows(
    finished: Iterable[tuple[Tracked, Still | None]],
    done: Processed,
    stills: BestStill,
    advance: Advance,
) -> Iterator[list[object]]:
    for (number, frame, result), still in finished:
        status = "ok" if result.found else "no_tongue"
        row = [number, round(float(frame.seconds), 4), status, round(result.confidence, 4)]
        if still and result.box:
            stills.offer(still)
            yield [*row, *result.box, still.area, round(still.sharpness, 4)]
        else:
            yield [*row, *[None] * 6]
        done.frames, done.with_tongue = number + 1, done.with_tongue + result.found
        advance()


@contextmanager
def _reserved(folder: Path, stem: str) -> Iterator[list[Path]]:
    """Phones give different videos one name, so no file is replaced, or shared by two runs."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in numbered(stem):
        claim, paths = folder / f"{name}{PART_SUFFIX}", [folder / f"{name}{end}" for end in ENDINGS]
        try:
            claim.touch(exist_ok=False)
        except FileExistsError:
            continue
        try:
            if not any(map(os.path.lexists, paths)):
                yield paths
                return
        finally:
            claim.unlink(missing_ok=True)
