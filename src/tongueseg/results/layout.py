"""Where things lie in a results folder."""

from enum import StrEnum
from pathlib import Path

JOURNAL_NAME = "journal.sqlite"
TABLE_NAME = "results.csv"
MEASUREMENTS_NAME = "measurements.csv"
METHODS_NAME = "methods.md"
COLLECTED = "photos"  # those that were added on the review page
EARLIER_EDITS = "earlier-edits"  # the user's files that a later outline has replaced


class Kind(StrEnum):
    """A kind of output. The values are stored in journals."""

    MASK = "mask"
    CUTOUT = "cutout"
    CROP = "crop"
    OVERLAY = "overlay"
    LABELME = "labelme"
    YOLO = "yolo"
    COCO = "coco"
    LABEL_STUDIO = "label-studio"
    MEASUREMENTS = "measurements"
    ZONES = "zones"
    SIGNS = "signs"
    ZONE_MASK = "zone-mask"
    COATING_MASK = "coating-mask"

    @property
    def folder(self) -> str:
        """The subfolder of a kind that has a file for each photo."""
        return FILE_KINDS[self][0]

    def path(self, name: str) -> str:
        """Relative to the results folder, for the photo that was given this name."""
        if self in SHARED_LABELS:
            return SHARED_LABELS[self]
        return f"{self.folder}/{name}{FILE_KINDS[self][1]}"


# These are a file for each photo. The others are one file for all, made from the journal.
FILE_KINDS = {
    Kind.MASK: ("masks", ".png"),
    Kind.CUTOUT: ("cutouts", ".png"),
    Kind.CROP: ("crops", ".png"),
    Kind.OVERLAY: ("overlays", ".jpg"),
    Kind.LABELME: ("labelme", ".json"),
    Kind.YOLO: ("labels", ".txt"),
    Kind.ZONES: ("zones", ".jpg"),
    Kind.SIGNS: ("signs", ".jpg"),
    Kind.ZONE_MASK: ("zone-masks", ".png"),
    Kind.COATING_MASK: ("coating-masks", ".png"),
}
EDITABLE_KINDS = (Kind.MASK, Kind.LABELME, Kind.YOLO)  # the most exact first
SHARED_LABELS = {Kind.COCO: "coco.json", Kind.LABEL_STUDIO: "label-studio.json"}
FULL_PICTURES = frozenset([Kind.CUTOUT, Kind.CROP, Kind.OVERLAY])  # of the photo's own pixels
MEASURED_PICTURES = (Kind.ZONES, Kind.SIGNS, Kind.ZONE_MASK, Kind.COATING_MASK)
MEASURED_KINDS = (Kind.MEASUREMENTS, *MEASURED_PICTURES)
RETIRED_KIND, RETIRED_FOLDER = "thumbnail", "thumbnails"  # which journals up to version 3 have
OUTPUT_FOLDERS = frozenset([*(kind.folder for kind in FILE_KINDS), EARLIER_EDITS, RETIRED_FOLDER])


class Status(StrEnum):
    """What became of a photo."""

    OK = "ok"
    NO_TONGUE = "no_tongue"
    EXCLUDED = "excluded"
    ERROR = "error"
    MISSING = "missing"


def results_folder_of(path: Path) -> Path | None:
    """The results folder that `path` is, or whose masks or labels it is."""
    path = path.resolve()
    if (path / JOURNAL_NAME).is_file():
        return path
    labels = {*(kind.folder for kind in EDITABLE_KINDS), *SHARED_LABELS.values()}
    return path.parent if path.name in labels and (path.parent / JOURNAL_NAME).is_file() else None
