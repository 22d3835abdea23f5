"""Where things lie in a results folder."""

from enum import StrEnum

JOURNAL_NAME = "journal.sqlite"
TABLE_NAME = "results.csv"
MEASUREMENTS_NAME = "measurements.csv"
SHEET_NAME = "contact-sheet.html"


class Kind(StrEnum):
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
    THUMBNAIL = "thumbnail"

    @property
    def folder(self) -> str:
        return FILE_KINDS[self][0]

    def path(self, name: str) -> str:
        """Relative to the results folder, for the photo that was given this name."""
        return f"{self.folder}/{name}{FILE_KINDS[self][1]}"

    @property
    def needs_tongue(self) -> bool:
        """A label can also say that there is none."""
        return self in (Kind.MASK, Kind.CUTOUT, Kind.CROP, Kind.OVERLAY)


# These are a file for each photo. The others are one file for all, made from the journal.
FILE_KINDS = {
    Kind.MASK: ("masks", ".png"),
    Kind.CUTOUT: ("cutouts", ".png"),
    Kind.CROP: ("crops", ".png"),
    Kind.OVERLAY: ("overlays", ".jpg"),
    Kind.LABELME: ("labelme", ".json"),
    Kind.YOLO: ("labels", ".txt"),
    Kind.ZONES: ("zones", ".jpg"),
    Kind.THUMBNAIL: ("thumbnails", ".jpg"),
}
MEASURED_KINDS = frozenset([Kind.MEASUREMENTS, Kind.ZONES, Kind.THUMBNAIL])


class Status(StrEnum):
    OK = "ok"
    NO_TONGUE = "no_tongue"
    ERROR = "error"
