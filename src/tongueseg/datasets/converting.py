"""Writing a set, with copies of its photos, in another tool's format."""

import os
import posixpath
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp
from typing import Any, NamedTuple

from tongueseg._utils.files import PART_SUFFIX, numbered, write_atomically, write_pieces
from tongueseg._utils.parallel import in_order
from tongueseg._utils.reporting import Reporter, counted
from tongueseg.datasets import layout
from tongueseg.datasets.checking import Opened, Predictor
from tongueseg.datasets.dataset import Dataset
from tongueseg.datasets.loading import SetOptions, describe, require_sound
from tongueseg.datasets.sample import Sample
from tongueseg.errors import DataError, OutputError
from tongueseg.geometry import Mask
from tongueseg.io.png import encode_mask
from tongueseg.labels.annotation import Annotation, Truth
from tongueseg.labels.classes import folded
from tongueseg.labels.format_names import Format
from tongueseg.labels.formats import coco, cvat, label_studio, labelme, voc, yolo
from tongueseg.labels.masks import MaskImage

UNFINISHED = "unfinished-"
KEEP_IGNORED = (Format.VOC, Format.LABELME)
PHOTO_FOLDERS = {Format.VOC: "JPEGImages", Format.LABELME: ""}
RECORDS: dict[Format, Callable[[Mask], coco.Record]] = {
    Format.COCO: coco.record,
    Format.CVAT: cvat.record,
    Format.LABEL_STUDIO: label_studio.record,
}


class _Item(NamedTuple):
    name: PurePosixPath  # the photo's, below its split
    split: str
    source: Sample | Annotation


def convert(
    data: Path,
    options: SetOptions,
    format: Format,
    output: Path,
    predictor: Predictor,
    reporter: Reporter,
) -> None:
    """Check a set, and write it into `output`, a new or empty folder."""
    if any(not path.match(f"{UNFINISHED}*{PART_SUFFIX}") for path in output.glob("*")):
        raise OutputError(f"{output} is not empty: convert into a new folder")
    dataset = options.read(data)
    if dataset.errors:
        require_sound(dataset, predictor, reporter)
    items = _items(dataset)
    with _unfinished(output) as folder:
        write = partial(_write_one, folder, format)
        if dataset.samples or options.photos:
            by_photo = {
                (s.name, s.photo): item for s, item in zip(dataset.samples, items, strict=False)
            }
            written = require_sound(
                dataset,
                predictor,
                reporter,
                visit=lambda opened: write(
                    by_photo[opened.sample.name, opened.sample.photo], opened
                ),
            )
            reporter.say(describe(dataset))
        else:
            reporter.say("None of the photos is here, so only the labels are converted.")
            written = [done for _, done in in_order(write, items)]
        records = [record for record, _ in written]
        for name, pieces in _set_files(items, records, format, output.resolve().name):
            write_pieces(folder / name, pieces)
    if ignored_lost := sum(lost for _, lost in written):
        lost = counted(ignored_lost, "label")
        reporter.warn(f"{format} has no 'ignore', so that became background in {lost}")
    reporter.say(f"Wrote {counted(len(items), 'label')} as {format} to {output}.")


@contextmanager
def _unfinished(output: Path) -> Iterator[Path]:
    """Yields a folder whose content moves up into `output` if all goes well.

    It is in plain sight there, so even a kill hides no copy of a photo. The next run removes it.
    """
    is_new = not output.exists()
    output.mkdir(parents=True, exist_ok=True)
    for left in output.glob(f"{UNFINISHED}*{PART_SUFFIX}"):
        shutil.rmtree(left)
    scratch = Path(mkdtemp(PART_SUFFIX, UNFINISHED, output))
    try:
        (sentinel := scratch / "begun").touch()
        yield scratch / "set"
        if not sentinel.exists():
            raise OutputError(f"another run has begun to convert into {output}")
        for child in (scratch / "set").iterdir():
            child.rename(output / child.name)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        if is_new and not any(output.iterdir()):
            output.rmdir()


def _items(dataset: Dataset) -> list[_Item]:
    items, taken = [], set()
    untried: dict[tuple[str, PurePosixPath], Iterator[str]] = {}
    for source in dataset.samples or dataset.unpaired:
        if isinstance(source, Sample):
            given, split = PurePosixPath(source.name), source.split
        else:
            stated = PurePosixPath(source.photo.replace("\\", "/")).name
            given = PurePosixPath(stated or f"{source.photo_id or source.source.stem}.jpg")
            set_name = source.source.stem if source.is_one_of_many else ""
            split = layout.split_named(source.split or set_name)
        folders = [f for f in given.parent.parts if layout.places([f]) and not layout.split_of([f])]
        first = PurePosixPath(*folders, given.name)
        names = map(first.with_stem, untried.setdefault((split, first), numbered(first.stem)))
        name = next(n for n in names if (split, folded(str(n.with_suffix("")))) not in taken)
        taken.add((split, folded(str(name.with_suffix("")))))
        items.append(_Item(name, split, source))
    return items


def _write_one(
    folder: Path, format: Format, item: _Item, opened: Opened | None = None
) -> tuple[object, bool]:
    """Returns its part of the files about many photos, and whether an "ignore" area was lost."""
    path = PurePosixPath(item.split, item.name)
    if opened:
        write_atomically(folder / PHOTO_FOLDERS.get(format, "images") / path, opened.content)
        truth, photo = opened.truth, opened.photo
    else:
        assert isinstance(item.source, Annotation)
        truth, photo = _without_photo(item.source), None
    match format:
        case Format.MASKS:
            write_atomically(folder / "masks" / path.with_suffix(".png"), encode_mask(truth.mask))
        case Format.VOC:
            place = folder / "SegmentationClass" / path.with_suffix(".png")
            write_atomically(place, voc.encode(truth))
        case Format.LABELME:
            content = labelme.encode(truth, path.name, photo)
            write_atomically(folder / path.with_suffix(".json"), content)
        case Format.YOLO:
            write_atomically(folder / "labels" / path.with_suffix(".txt"), yolo.encode(truth.mask))
    record = RECORDS[format](truth.mask) if format in RECORDS else None
    return record, truth.ignored is not None and format not in KEEP_IGNORED


def _set_files(
    items: list[_Item], records: list[Any], format: Format, set_name: str
) -> Iterator[tuple[str, Iterable[bytes]]]:
    """The files that are about many photos."""
    splits: dict[str, list[tuple[str, Any]]] = {}
    for item, record in zip(items, records, strict=True):
        splits.setdefault(item.split, []).append((item.name.as_posix(), record))
    paths = [(posixpath.join(s, name), s, r) for s, some in splits.items() for name, r in some]
    match format:
        case Format.COCO:
            for split, photos in splits.items():
                yield f"annotations/instances_{split or 'default'}.json", coco.encode(photos.copy)
        case Format.CVAT:
            yield "annotations.xml", cvat.encode(paths)
        case Format.LABEL_STUDIO:
            tasks = ((f"{set_name}/images/{path}", record) for path, _, record in paths)
            yield label_studio.TASKS_NAME, label_studio.encode(tasks, "annotations")
            yield label_studio.INTERFACE_NAME, [label_studio.INTERFACE]
        case Format.YOLO:
            folders = {s: f"images/{s}" for s in layout.SPLITS if s in splits}
            yield yolo.SETTINGS_NAME, [yolo.encode_settings(folders)]
        case Format.VOC:
            yield voc.LEGEND_NAME, [voc.LEGEND]
            for split in splits:  # tools find a VOC set by its lists
                stems = (posixpath.splitext(path)[0] for path, s, _ in paths if s == split)
                lines = (os.fsencode(f"{stem}\n") for stem in stems)
                yield f"ImageSets/Segmentation/{split or 'default'}.txt", lines


def _without_photo(source: Annotation) -> Truth:
    if not source.size and not isinstance(source, MaskImage):
        raise DataError(f"{source}: it does not state its photo's size: give --photos")
    return source.truth(source.size or (0, 0))
