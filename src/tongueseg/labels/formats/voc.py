"""Pascal VOC: palette masks with a legend, and the XML files that some tools put outlines in."""

from io import BytesIO
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
from PIL import Image

from tongueseg.io.tables import read_table
from tongueseg.io.text import explaining, read_lines, size_of
from tongueseg.labels import painting
from tongueseg.labels.annotation import Annotation, Truth, polygon
from tongueseg.labels.classes import TONGUE
from tongueseg.labels.masks import VOC_IGNORE_COLOUR, VOC_IGNORE_INDEX

LEGEND_NAME = "labelmap.txt"
LEGEND = f"# label:color_rgb:parts:actions\nbackground:0,0,0::\n{TONGUE}:128,0,0::\n".encode()
NAME_LISTS = ("class_names.txt", "label_names.txt", "classification.txt")  # LabelMe's and ISAT's
NAME_TABLE = "_classes.csv"  # Roboflow's


def recognises(root: Element) -> bool:
    """Whether parsed XML is in this format."""
    return root.tag == "annotation"


def read(path: Path, root: Element) -> list[Annotation]:
    """One photo's label."""
    shapes = []
    for stored in root.iterfind("object"):
        # Both <x1/><y1/><x2/>... and <pt><x/><y/></pt>... are in use.
        numbers = [e.text for e in stored.iterfind("polygon//") if e.tag[0] in "xy"]
        label = stored.findtext("name", "").strip()
        shapes.append(polygon(label, painting.by_corners, painting.points_of(numbers)))
    size = size_of(root.findtext("size/width"), root.findtext("size/height"))
    photo = root.findtext("filename", "").strip()
    return [Annotation(path, photo, size, tuple(shapes), per_photo=True)]


def legend_in(folder: Path) -> dict[str, str]:
    """Class names by the number or colour that masks give them."""
    for path in (folder / name for name in (LEGEND_NAME, *NAME_LISTS, NAME_TABLE)):
        if not path.is_file():
            continue
        with explaining(path):
            if path.name == NAME_TABLE:
                return {number: name for number, name, *_ in read_table(path)[1:]}
            lines = [line for line in read_lines(path) if line != "__ignore__"]
            legend = {str(n): line.split(":")[0] for n, line in enumerate(lines)}
            for name, colour, *_ in (f"{line}:".split(":") for line in lines):
                if colour:
                    legend[f"#{bytes(map(int, colour.split(','))).hex()}"] = name
            return legend
    return {}


def encode(truth: Truth) -> bytes:
    """A palette PNG: 1 is tongue, and 255 "ignore"."""
    indices = truth.mask.astype(np.uint8)
    if truth.ignored is not None:
        indices[truth.ignored] = VOC_IGNORE_INDEX
    image, encoded = Image.fromarray(indices), BytesIO()
    unused = bytes(3 * (VOC_IGNORE_INDEX - 2))
    image.putpalette(bytes([0, 0, 0, 128, 0, 0]) + unused + bytes.fromhex(VOC_IGNORE_COLOUR[1:]))
    image.save(encoded, "PNG")
    return encoded.getvalue()
