import sys
from pathlib import Path
from typing import Any

import click

from tongueseg._utils.reporting import counted
from tongueseg.cli import options
from tongueseg.cli.terminal import Terminal, say
from tongueseg.errors import needs_extra


@click.command()
@click.argument("source", type=options.FILE)
@options.output("The folder to write to.")
@options.model
@options.accurate
@options.min_probability
@options.device
def video(source: Path, output: Path, **model_options: Any) -> None:
    """Follow the tongue through a video: an overlay, a table of frames and the best still."""
    with needs_extra("video", "reading video"):
        from tongueseg.video.processing import process
        from tongueseg.video.reading import open_video
    from tongueseg.inference.segmenter import Segmenter
    from tongueseg.inference.tracker import Tracker

    # One thread: the encoder needs the other cores more.
    tracker = Tracker(Segmenter(threads=1, **model_options))
    with (
        open_video(source) as opened,
        Terminal().progress("Tracking", opened.stated_frames or None) as advance,
    ):
        done = process(opened, source, output, tracker, advance)
    say(f"{counted(done.frames, 'frame')}, {done.with_tongue:,} with a tongue.")
    say(f"Wrote {done.overlay} and {done.table}.")
    if done.still:
        seconds = float(done.still.frame.seconds)
        say(f"The best still is frame {done.still.number}, at {seconds:.2f} s: {done.still_path}")
    if opened.damage:
        say(f"error: {source}: {opened.damage}. The frames that it has were used.", err=True)
        sys.exit(1)
