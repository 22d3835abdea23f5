"""The formats' names, apart from their readers so that the command's help loads quickly."""

from enum import StrEnum


class Format(StrEnum):
    """An annotation format."""

    MASKS = "masks"
    VOC = "voc"
    LABELME = "labelme"
    COCO = "coco"
    YOLO = "yolo"
    CVAT = "cvat"
    LABEL_STUDIO = "label-studio"
    ISAT = "isat"

    @property
    def suffix(self) -> str:
        """Of its label files."""
        return {"masks": ".png", "voc": ".xml", "cvat": ".xml", "yolo": ".txt"}.get(self, ".json")


WRITTEN_FORMATS = [format for format in Format if format is not Format.ISAT]
