"""Writing a set, with copies of its photos, in another tool's format."""

import os
import posixpath
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp
from typing import Any, NamedTuple

from tongueseg.errors import DataError, OutputError
from tongueseg.files import PART_SUFFIX, numbered, write_atomically, write_pieces
from tongueseg.geometry import Mask
from tongueseg.labels import layout
from tongueseg.labels.annotation import Annotation, Truth
from tongueseg.labels.classes import folded
from tongueseg.labels.dataset import Dataset
from tongueseg.labels.format_names import Format
from tongueseg.labels.formats import coco, cvat, label_studio, labelme, voc, yolo
from tongueseg.labels.masks import MaskImage
from tongueseg.labels.sample import Sample
from tongueseg.parallel import in_order
from tongueseg.png import encode_mask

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


class Converted(NamedTuple):
    photos: int
    ignored_lost: int  # photos whose "ignore" areas the format cannot hold


def convert(
    dataset: Dataset, format: Format, output: Path, advance: Callable[[], None]
) -> Converted:
    """`output` appears only once it is whole."""
    refuse_if_taken(output)
    output.absolute().parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(mkdtemp(PART_SUFFIX, f".{output.absolute().name}.", output.absolute().parent))
    try:
        folder = scratch / "set"
        converted = _write(_items(dataset), format, folder, output.absolute().name, advance)
        if output.exists():
            for child in folder.iterdir():
                shutil.move(child, output)
        else:
            folder.rename(output)
    finally:
        shutil.rmtree(scratch)
    return converted


def refuse_if_taken(output: Path) -> None:
    if output.exists() and any(output.iterdir()):
        raise OutputError(f"{output} is not empty: convert into a new folder")


def _items(dataset: Dataset) -> list[_Item]:
    items, taken = [], set()
    untried: dict[tuple[str, PurePosixPath], Iterator[str]] = {}
    for source in dataset.samples or dataset.unpaired:
        if isinstance(source, Sample):
            given, split = PurePosixPath(source.name), source.split
        else:
            stated = PurePosixPath(source.photo.replace("\\", "/")).name
            given = PurePosixPath(stated or f"{source.photo_id or source.source.stem}.jpg")
            split = layout.split_named(source.split or source.source.stem * source.is_one_of_many)
        folders = [f for f in given.parent.parts if layout.places([f]) and not layout.split_of([f])]
        first = PurePosixPath(*folders, given.name)
        names = map(first.with_stem, untried.setdefault((split, first), numbered(first.stem)))
        name = next(n for n in names if (split, folded(str(n.with_suffix("")))) not in taken)
        taken.add((split, folded(str(name.with_suffix("")))))
        items.append(_Item(name, split, source))
    return items


def _write(
    items: list[_Item], format: Format, folder: Path, set_name: str, advance: Callable[[], None]
) -> Converted:
    def photo_path(item: _Item) -> PurePosixPath:
        return PurePosixPath(PHOTO_FOLDERS.get(format, "images"), item.split, item.name)

    def write_one(item: _Item) -> tuple[object, bool]:
        if isinstance(item.source, Sample):
            write_atomically(folder / photo_path(item), item.source.content())
        truth = _truth(item.source)
        path = PurePosixPath(item.split, item.name)
        match format:
            case Format.MASKS:
                write_atomically(
                    folder / "masks" / path.with_suffix(".png"), encode_mask(truth.mask)
                )
            case Format.VOC:
                place = folder / "SegmentationClass" / path.with_suffix(".png")
                write_atomically(place, voc.encode(truth))
            case Format.LABELME:
                write_atomically(
                    folder / path.with_suffix(".json"), labelme.encode(truth, path.name)
                )
            case Format.YOLO:
                write_atomically(
                    folder / "labels" / path.with_suffix(".txt"), yolo.encode(truth.mask)
                )
        record = RECORDS[format](truth.mask) if format in RECORDS else None
        return record, truth.ignored is not None and format not in KEEP_IGNORED

    records, lost = [], 0
    for _, (record, ignored_lost) in in_order(write_one, items):
        records.append(record)
        lost += ignored_lost
        advance()
    for name, pieces in _set_files(items, records, format, set_name):
        write_pieces(folder / name, pieces)
    return Converted(len(items), lost)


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
            for split in filter(None, splits):
                stems = (posixpath.splitext(path)[0] for path, s, _ in paths if s == split)
                lines = (os.fsencode(f"{stem}\n") for stem in stems)
                yield f"ImageSets/Segmentation/{split}.txt", lines


def _truth(source: Sample | Annotation) -> Truth:
    if isinstance(source, Sample):
        return source.truth(source.open())
    if not source.size and not isinstance(source, MaskImage):
        raise DataError(f"{source}: it does not state its photo's size: give --photos")
    return source.truth(source.size or (0, 0))
