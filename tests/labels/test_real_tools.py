"""Our exports, opened by the tools' own loaders.

They need other versions of OpenCV and Pillow, so they run in an environment of their own.
"""

import json
import os
import subprocess

import numpy as np
import pytest
from support import BLANK, exif_with, run

PYTHON = os.environ.get("TONGUESEG_TEST_TOOLS")
pytestmark = pytest.mark.skipif(
    not PYTHON, reason="set TONGUESEG_TEST_TOOLS to a Python that has datumaro and labelme"
)

DATUMARO = """
import datumaro
for folder, format in zip(sys.argv[1::2], sys.argv[2::2]):
    items = datumaro.Dataset.import_from(folder, format)
    answer[folder] = {
        item.id.split("/")[-1]: [
            item.subset if item.subset in ("train", "val") else "",
            max([0, *map(area, item.annotations)]),
        ]
        for item in items
    }
"""
AREA = """
def area(shape):
    is_background = shape.type.name == "mask" and shape.label == 0 and "voc" in format
    return 0 if is_background or shape.type.name == "bbox" else float(shape.get_area())
"""
LABELME = """
from labelme._label_file import read_label_file
for path in sys.argv[1:]:
    answer[path] = [shape["label"] for shape in read_label_file(filename=path).shapes]
"""


def ask(program, *arguments):
    program = f"import json, sys\nanswer = {{}}\n{program}\nprint(json.dumps(answer))"
    done = subprocess.run([PYTHON, "-c", program, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.mark.parametrize("splits", [("train", "val", "val"), ("", "", "")])
def test_datumaro(tmp_path, put, drawing, truth, splits):
    names, arguments = ("a", "舌 1", "none"), []
    for name, split, pixels in zip(
        names, splits, (drawing, drawing // 2, drawing // 5), strict=True
    ):
        put(f"set/images/{split}/{name}.jpg", pixels)
        put(f"set/masks/{split}/{name}.png", truth & (name != "none"))
    for ours, theirs in {
        "cvat": "cvat",
        "voc": "voc_segmentation",
        "coco": "coco_instances",
    }.items():
        assert run("convert", tmp_path / "set", "--to", ours, "-o", tmp_path / ours).code == 0
        arguments += [tmp_path / ours, theirs]
    area = pytest.approx(truth.sum(), rel=0.01)
    expected = {
        name: [split, 0 if name == "none" else area]
        for name, split in zip(names, splits, strict=True)
    }
    assert ask(AREA + DATUMARO, *arguments) == {str(folder): expected for folder in arguments[::2]}


def test_labelme(tmp_path, put, drawing):
    put("in/舌 1.jpg")
    put("in/stale.jpg", xmp=b'<rdf:Description tiff:Orientation="6"/>')
    put("in/wall.jpg", BLANK)
    for suffix in ("jpg", "png", "webp", "avif"):
        put(f"in/turned-{suffix}.{suffix}", np.rot90(drawing), exif=exif_with(6))
    assert run("segment", tmp_path / "in", "-o", tmp_path / "out", "--save", "labelme").code == 0
    labels = sorted((tmp_path / "out/labelme").iterdir())
    assert len(labels) == 7
    assert ask(LABELME, *labels) == {str(p): [] if p.stem == "wall" else ["tongue"] for p in labels}
