"""Each format's conventions and faults, on files small enough to work out by hand."""

import base64
import json

import numpy as np
import pytest
from support import encoded

from tongueseg.datasets.dataset import find_samples
from tongueseg.errors import DataError

SQUARE = [[10, 10], [20, 10], [20, 20], [10, 20]]
PHOTO = np.zeros((40, 50), np.uint8)


def labelme(*shapes, **fields):
    shapes = [
        {"label": label, "points": points, "shape_type": kind} for label, kind, points in shapes
    ]
    return json.dumps({"shapes": shapes, "imagePath": "a.jpg"} | fields, ensure_ascii=False)


def coco(segmentation, **fields):
    image = {"id": 1, "file_name": "a.jpg", "width": 50, "height": 40} | fields
    annotation = {"image_id": "1", "category_id": 1, "segmentation": segmentation}
    categories = [
        {"id": 0, "name": "tongue", "supercategory": "none"},  # as Roboflow names the project
        {"id": "1", "name": "body", "supercategory": "tongue"},
    ]
    return json.dumps({"images": [image], "annotations": [annotation], "categories": categories})


def cvat(shape):
    return f'<annotations><image name="a.jpg" width="50" height="40">{shape}</image></annotations>'


def label_studio(*values, **fields):
    results = [
        {"id": "r", "original_width": 50, "original_height": 40, "value": value} for value in values
    ]
    task = {
        "data": {"image": "/data/upload/3/0a1b2c3d-a.jpg"},
        "annotations": [{"result": results}],
    }
    return json.dumps([task | fields])


PERCENT = (np.array(SQUARE) * (2, 2.5)).tolist()
TONGUE = "tongue", "polygon", SQUARE
AREAS = [
    ("a.json", labelme(TONGUE), 121),
    ("a.json", labelme(TONGUE, imagePath="..\\gone\\old name.jpg"), 121),
    ("a.json", labelme(("舌体", "polygon", SQUARE), ("lip", "rectangle", [[0, 0], [30, 30]])), 121),
    ("a.json", labelme((" TONGUE", "rectangle", [[20, 20], [10, 10]])), 121),
    ("a.json", labelme(TONGUE, ("tongue", "rectangle", [[5, 5], [25, 25]])), 121),
    ("a.json", labelme(TONGUE, ("_background_", "rectangle", [[12, 12], [13, 13]])), 117),
    ("a.json", labelme(TONGUE, ("tongue", "point", [[40, 30]])), 121),
    ("a.json", labelme(), 0),
    ("all.json", coco([np.ravel(SQUARE).tolist()]), 100),
    ("all.json", coco([list(map(str, np.ravel(SQUARE)))], width="50", height="40.0"), 100),
    ("all.json", coco({"size": [40, 50], "counts": [410, 10, 1580]}), 10),
    ("a.txt", "0 0.2 0.25 0.4 0.25 0.4 0.5 0.2 0.5", 121),
    ("a.txt", "", 0),
    ("all.xml", cvat('<polygon label="tongue" points="10,10;20,10;20,20;10,20"/>'), 100),
    ("all.xml", cvat('<mask label="t" rle="1, 4, 1" left="9" top="9" width="3" height="2"/>'), 4),
    ("all.xml", cvat('<box label="t" xtl="5" ytl="10" xbr="25" ybr="20" rotation="90"/>'), 200),
    (
        "a.xml",
        "<annotation><object><name>tongue</name><polygon>"
        + "".join(f"<x{n}>{x}</x{n}><y{n}>{y}</y{n}>" for n, (x, y) in enumerate(SQUARE))
        + "</polygon></object></annotation>",
        100,
    ),
    ("all.json", label_studio({"points": PERCENT, "polygonlabels": ["Tongue"]}), 100),
    ("all.json", label_studio({"points": PERCENT}, {"points": PERCENT, "labels": ["舌"]}), 100),
    ("all.json", label_studio(), 0),
    (
        "all.json",
        json.dumps(
            [
                {
                    "image": "/data/local-files/?d=C%3A%5Cphotos%5Ca.jpg",
                    "annotator": 1,
                    "label": [{"points": PERCENT, "original_width": 50, "original_height": 40}],
                }
            ]
        ),
        100,
    ),
]
FAULTS = [
    ("a.json", labelme(TONGUE)[:-9], "not valid JSON"),
    ("a.json", bytes(range(128, 256)) * 3 + b"\x81", "not text"),
    ("a.json", '{"shapes": [{"label": "tongue"}]}', "'points' is missing"),
    ("a.json", '{"shapes": 3}', "wrong form"),
    (
        "a.json",
        labelme(TONGUE, imageWidth=100, imageHeight=80),
        "is 100x80, but its photo is 50x40",
    ),
    ("a.json", labelme(TONGUE, imageWidth=10**6, imageHeight=10**6), "too large"),
    ("a.json", labelme(("tongue", "linestrip", SQUARE)), "no outline"),
    ("a.json", labelme(TONGUE, ("tongue", "spline", SQUARE)), "'spline' is unknown"),
    ("a.json", labelme(("tongue", "polygon", [[0, 0], [1e9, 0], [0, 9]])), "far outside"),
    ("a.json", labelme(("tongue", "polygon", [[0, 0], [None, 0], [0, 9]])), "not a number"),
    ("all.json", coco([]), "only a box"),
    ("all.json", coco([[1, 2, 3, 4, 5]]), "odd number"),
    ("all.json", coco({"size": [40, 50], "counts": [5, 5]}), "do not add up"),
    ("all.json", coco({"size": [40, 50], "counts": "0oooo"}), "do not add up"),
    ("all.json", coco({"size": [4, 5], "counts": [20]}), "not its image's"),
    ("a.txt", "0 0.5 0.5 0.2 0.2", "only a box"),
    ("a.txt", "0 10 10 20 10 20 20", "not shares"),
    ("a.txt", "0 0,2 0,25 0,4 0,25 0,4 0,5", "not a class number followed"),
    ("all.xml", cvat("<polygon"), "not valid XML"),
    ("all.xml", "<annotations><track/></annotations>", "for video"),
    ("all.json", label_studio(annotations=[]), "not been labelled"),
    ("all.json", label_studio(annotations=[{"was_cancelled": True, "result": []}]), "skipped"),
    ("all.json", label_studio({"rle": [0, 0, 31, 64, 57], "brushlabels": ["t"]}), "cut off"),
]


@pytest.fixture
def read(tmp_path, put):
    put("a.jpg", PHOTO)

    def mask_of(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        (sample,) = find_samples(tmp_path)
        return sample.read()[1]

    return mask_of


def numbered(cases):
    return [pytest.param(*case, id=f"{number}-{case[0]}") for number, case in enumerate(cases)]


@pytest.mark.parametrize(("name", "content", "area"), numbered(AREAS))
def test_areas(read, name, content, area):
    clean = read(name, content)
    assert clean.sum() == area
    as_notepad_saves_it = ("\n" + content + " \n\n").replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "utf-16", "gbk"):
        assert np.array_equal(read(name, as_notepad_saves_it.encode(encoding)), clean)


@pytest.mark.parametrize(("name", "content", "cause"), numbered(FAULTS))
def test_a_fault_names_the_file_and_the_cause(read, name, content, cause):
    with pytest.raises(DataError, match=f"{name}.*{cause}"):
        read(name, content)


def test_a_photo_inside_its_labelme_file(tmp_path, drawing):
    photo = base64.b64encode(encoded(drawing, "PNG")).decode()
    (tmp_path / "a.json").write_text(labelme(TONGUE, imageData=photo))
    (sample,) = find_samples(tmp_path)
    pixels, mask = sample.read()
    assert (sample.name, np.array_equal(pixels, drawing), mask.sum()) == ("a.jpg", True, 121)


def test_a_misspelt_class_is_not_taken_for_no_tongue(tmp_path, put, read):
    put("b.jpg", PHOTO)
    (tmp_path / "a.json").write_text(labelme(TONGUE))
    (tmp_path / "b.json").write_text(labelme(("tounge", "polygon", SQUARE)))
    with pytest.raises(DataError, match=r"b\.json: is 'tounge' the tongue"):
        find_samples(tmp_path)[1].read()
