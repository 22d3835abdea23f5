"""Sorting a folder's files into photos and labels, and reading the labels."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePath
from xml.etree import ElementTree

from tongueseg._utils.files import is_clutter
from tongueseg.datasets import layout
from tongueseg.errors import DataError
from tongueseg.io.photo.finding import find_files
from tongueseg.io.photo.formats import looks_like_photo
from tongueseg.io.text import explaining, read_json, read_text
from tongueseg.labels.annotation import Annotation
from tongueseg.labels.classes import folded
from tongueseg.labels.format_names import Format
from tongueseg.labels.formats import coco, cvat, isat, label_studio, labelme, voc, yolo
from tongueseg.labels.masks import MaskImage
from tongueseg.results.layout import (
    EARLIER_EDITS,
    EDITABLE_KINDS,
    JOURNAL_NAME,
    OUTPUT_FOLDERS,
)

TEXT_SUFFIXES = (".json", ".xml", ".txt")
TABLE_SUFFIXES = (".csv", ".tsv")
LIST_SUFFIXES = (".txt", ".lst", ".list", *TABLE_SUFFIXES)
NOT_LABELS = frozenset([*yolo.NAME_LISTS, *voc.NAME_LISTS, voc.LEGEND_NAME, "readme.txt"])
PICTURE_FOLDERS = OUTPUT_FOLDERS - {EARLIER_EDITS, *(kind.folder for kind in EDITABLE_KINDS)}
LIST_FOLDERS = frozenset(["ImageSets", "lists", "split", "splits"])
LEGEND_REACH = 4  # folders up from a label


@dataclass
class Files:
    """Paths from `root`."""

    root: Path
    photos: list[PurePath] = field(default_factory=list)
    masks: list[PurePath] = field(default_factory=list)
    texts: list[PurePath] = field(default_factory=list)
    lists: list[PurePath] = field(default_factory=list)  # that may name a split's photos
    has_masks_by_task: bool = False  # Label Studio's, which name no photo
    is_one_file: bool = False  # other photos than its own are then no concern

    @property
    def is_bare(self) -> bool:
        """Whether it is an images folder and nothing else: photos without a tongue."""
        others = (p for p in self.root.iterdir() if p.is_dir() or p.suffix in (".json", ".xml"))
        return [p.name for p in others if not is_clutter(p.name, p.is_dir())] == ["images"]


def files_of(path: Path, plain: bool) -> Files:
    """A set's files. If `plain`, the folders images/ and masks/ are the whole of a set."""
    if path.is_dir():
        both = ("images", "masks")
        return scan(path, both if plain and all((path / n).is_dir() for n in both) else ())
    if path.suffix.lower() in (".yaml", ".yml"):
        return scan(path.parent)
    if path.suffix.lower() not in TEXT_SUFFIXES:
        raise DataError(f"{path} is not a folder, nor a JSON, XML, YAML or text file of labels")
    root = path.absolute().parent.parent if _own_role(path.absolute().parent) else path.parent
    name = path.absolute().relative_to(root.absolute())
    return Files(root, scan(root).photos, texts=[name], is_one_file=True)


def scan(root: Path, only: Iterable[str] = ()) -> Files:
    """`only` names the subfolders to look in, if not all."""
    files, images, texts, only = Files(root), [], [], set(only)

    def skip(path: Path) -> bool:
        if only and path.parent == root:
            return path.name not in only | LIST_FOLDERS and path.suffix.lower() not in LIST_SUFFIXES
        if path.name in (*PICTURE_FOLDERS, EARLIER_EDITS) and (path.parent / JOURNAL_NAME).exists():
            return True
        return bool(layout.DERIVED.fullmatch(folded(path.name))) or _is_results(path)

    for found in find_files(root, _may_matter, skip):
        if found.problem:
            raise DataError(f"{found.path}: {found.problem}")
        name = PurePath(found.name)
        is_in_pairs = not only or name.parts[0] in only
        if name.suffix.lower() in (*TEXT_SUFFIXES, *LIST_SUFFIXES):
            texts += [name] if not only or not is_in_pairs else []
        elif label_studio.BRUSH_EXPORT.fullmatch(name.stem):
            files.has_masks_by_task = True
        elif is_in_pairs:
            images.append(name)
    stems = {image.stem for image in images}
    for name in texts:
        is_for_a_photo = not only and name.stem in stems
        if not is_for_a_photo and _may_be_list(name):
            files.lists.append(name)
        elif not only and name.suffix.lower() in TEXT_SUFFIXES:
            files.texts += [name] if is_for_a_photo or name.name.lower() not in NOT_LABELS else []
    _sort_images(files, images, by_folder_alone=bool(only))
    return files


def _may_be_list(name: PurePath) -> bool:
    if name.suffix.lower() not in LIST_SUFFIXES or name.parent.name == "labels":
        return False
    if layout.split_of_list(name.stem):
        return True
    is_at_top = len(name.parts) == 1 or name.parts[0] in LIST_FOLDERS
    return is_at_top and bool(name.suffix.lower() != ".txt" or layout.split_named(name.stem))


def _is_results(path: Path) -> bool:
    """Unless its masks were made into a set's labels, beside the photos."""
    return not path.suffix and (path / JOURNAL_NAME).exists() and not (path / "images").exists()


def _may_matter(path: Path) -> bool:
    return path.suffix.lower() in (*TEXT_SUFFIXES, *LIST_SUFFIXES) or looks_like_photo(path)


def _sort_images(files: Files, images: list[PurePath], by_folder_alone: bool) -> None:
    described = {text.with_suffix("") for text in files.texts}
    affixed = {image.parent for image in images if layout.has_mask_affix(image)}
    for image in images:
        if by_folder_alone:
            is_mask = image.parts[0] == "masks"
        elif image.with_suffix("") in described:
            is_mask = False
        elif image.parent in affixed:
            is_mask = layout.has_mask_affix(image)
        else:
            is_mask = layout.is_among_labels(PurePath(_own_role(files.root), image))
        (files.masks if is_mask else files.photos).append(image)
    # Such as BioHit's groundtruth/images: cut-outs, made from the masks.
    if not by_folder_alone:
        files.photos = [p for p in files.photos if not layout.is_below_labels(p)] or files.photos
    jpegs = {p.with_suffix("") for p in files.photos if p.suffix.lower() in (".jpg", ".jpeg")}
    twins = {p for p in files.photos if p.suffix.lower() == ".png" and p.with_suffix("") in jpegs}
    if not (by_folder_alone or files.masks or described) and 2 * len(twins) > len(jpegs):
        files.masks, files.photos = sorted(twins), [p for p in files.photos if p not in twins]


def _own_role(root: Path) -> str:
    """A folder called just "masks" holds masks, but "tongue-segmentation" may hold anything."""
    return root.name if layout.LABEL_WORDS.fullmatch(folded(root.name)) else ""


def read_labels(
    files: Files, wanted: Format | None, photo_stems: set[str]
) -> tuple[Format | None, list[Annotation], dict[PurePath, str]]:
    """The set's format, its labels, and why other files that may be labels cannot be read."""
    names, legends = _nearest(yolo.names_in), _nearest(voc.legend_in)
    found: dict[Format, list[Annotation]] = defaultdict(list)
    errors: dict[PurePath, str] = {}
    for path in (files.root / name for name in files.masks):
        found[Format.MASKS].append(MaskImage(path, legend=legends(path.parent)))
    stems = set(map(folded, photo_stems))
    for name in files.texts:
        path, suffix = files.root / name, name.suffix.lower()
        if wanted and suffix != wanted.suffix:
            continue
        in_labels = layout.is_among_labels(PurePath(files.root.name, name))
        if suffix == ".txt" and not (in_labels or folded(name.stem) in stems or files.is_one_file):
            continue
        try:
            if read := _read_text(path, names):
                found[read[0]] += read[1]
        except DataError as error:
            errors[name] = str(error)

    if wanted is Format.VOC and found[Format.MASKS]:
        wanted = Format.MASKS
    chosen = wanted or _only_format(files.root, found)
    if files.has_masks_by_task and not (chosen and found[chosen]):
        raise DataError(
            f"{files.root}: Label Studio names these masks by task, so they cannot be paired with "
            "photos: export JSON instead"
        )
    errors = {n: e for n, e in errors.items() if not chosen or n.suffix.lower() == chosen.suffix}
    return chosen, found[chosen] if chosen else [], errors


def _read_text(
    path: Path, names: Callable[[Path], dict[str, str]]
) -> tuple[Format, list[Annotation]] | None:
    with explaining(path):
        if path.suffix.lower() == ".txt":
            return Format.YOLO, yolo.read(path, names(path.parent))
        if path.suffix.lower() == ".xml":
            root = ElementTree.fromstring(read_text(path))
            if cvat.recognises(root):
                return Format.CVAT, cvat.read(path, root)
            return (Format.VOC, voc.read(path, root)) if voc.recognises(root) else None
        content = read_json(path)
        if labelme.recognises(content):
            return Format.LABELME, labelme.read(path, content)
        if isat.recognises(content):
            return Format.ISAT, isat.read(path, content)
        if coco.recognises(content):
            return Format.COCO, coco.read(path, content)
        if label_studio.recognises(content):
            return Format.LABEL_STUDIO, label_studio.read(path, content)
        return None


def _only_format(root: Path, found: dict[Format, list[Annotation]]) -> Format | None:
    """A detector's boxes beside the outlines do not count as a second format."""
    outlined = [f for f in found if f is Format.MASKS or any(a.classes for a in found[f])]
    if len(outlined) > 1:
        raise DataError(f"{root} has labels as {' and '.join(outlined)}: choose with --format")
    return next(iter(outlined or found), None)


def _nearest(look: Callable[[Path], dict[str, str]]) -> Callable[[Path], dict[str, str]]:
    """Looks in a folder, then above it while the folders' names are only a layout's."""

    @cache
    def nearest(folder: Path) -> dict[str, str]:
        folder = folder.absolute()
        for _ in range(LEGEND_REACH):
            if names := look(folder):
                return names
            structural = any(
                map(layout.LABEL_WORDS.search, map(folded, folder.parts[-LEGEND_REACH:]))
            )
            if not structural and not layout.split_of([folder.name]):
                break
            folder = folder.parent
        return {}

    return nearest
