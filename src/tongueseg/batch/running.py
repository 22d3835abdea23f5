"""What `segment` and `measure` do: bring a results folder up to date for some inputs."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tongueseg._utils.parallel import in_order
from tongueseg._utils.reporting import Reporter, counted
from tongueseg.batch.inputs import find_inputs
from tongueseg.errors import SettingError
from tongueseg.io.photo.finding import FoundFile
from tongueseg.labels.format_names import Format
from tongueseg.results.entry import Entry
from tongueseg.results.layout import results_folder_of
from tongueseg.results.planning import Request
from tongueseg.results.updating import Summary, Workers, update_folder

if TYPE_CHECKING:
    from tongueseg.batch.study_table import StudyOptions


@dataclass(frozen=True)
class MaskOptions:
    """Where a user's own masks are, and how to read them."""

    path: Path
    classes: Sequence[str] = ()
    format: Format | None = None


def run_batch(
    inputs: Sequence[Path],
    output: Path,
    request: Request,
    reporter: Reporter,
    masks: MaskOptions | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    study: StudyOptions | None = None,
) -> Summary:
    """`inputs` are photos or folders. A photo that fails is reported, and stops no other."""
    # Listed anew each time, since a million are not kept in memory.
    listing = partial(find_inputs, inputs, [output, masks.path if masks else output])
    if next(listing(), None) is None:
        raise SettingError(f"there are no photos in {', '.join(map(str, inputs))}")
    if study:
        from tongueseg.batch.study_table import StudyTable

        request = replace(request, before_tables=StudyTable(study, reporter).join)
    photos: Iterable[FoundFile] = listing()
    total = sum(1 for _ in listing()) if reporter.shows_progress else None
    # The folder's own edited files are taken in without being named.
    if masks and results_folder_of(masks.path) != output.resolve():
        from tongueseg.batch.user_masks import UserMasks

        own = UserMasks(masks.path, photos, masks.classes, masks.format)
        photos, total = filter(own.is_photo, listing()), own.photo_count
        request = replace(request, label_for=own.label_for)
        if others := total - len(own.labels):
            reporter.say(
                f"{masks.path} has masks for {counted(len(own.labels), 'photo')}. "
                f"The other {others:,} keep their outlines, or get the model's."
            )
    if cluster:
        from tongueseg.batch.cluster import cluster_workers
    else:
        request.options.check(request.device)  # a bad model or device stops it before it writes
    if request.settings and request.settings.signs_model:
        from tongueseg.measurement.signs_model import signs_model

        signs_model(request.settings.signs_model)
    local: Workers = partial(in_order, workers=threads)
    with (
        cluster_workers(cluster) if cluster else nullcontext(local) as workers,
        reporter.progress("Measuring" if request.settings else "Segmenting", total) as advance,
    ):

        def report(entry: Entry, error: str) -> None:
            if error:
                reporter.fail(f"{entry.file}: {error}")
            advance()

        return update_folder(output.resolve(), photos, request, workers, report)
