"""The formats' names, apart from their readers so that the command's help loads quickly."""

from enum import StrEnum


class Format(StrEnum):
    MASKS = "masks"
    VOC = "voc"
    LABELME = "labelme"
    COCO = "coco"
    YOLO = "yolo"
    CVAT = "cvat"
    LABEL_STUDIO = "label-studio"

    @property
    def suffix(self) -> str:
        return {"masks": ".png", "voc": ".xml", "cvat": ".xml", "yolo": ".txt"}.get(self, ".json")
