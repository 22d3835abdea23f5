"""Files from the labelling tools themselves, against oracles that share no code with ours."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco
from skimage.draw import polygon2mask
from support import iou, opened, run

from tongueseg.datasets.dataset import read_dataset
from tongueseg.errors import DataError

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")  # pycocotools' own
COCO_FILES = [
    "coco/datumaro_rle.json",
    "cvat/instances_default.json",
    "labelme/labelme2coco.json",
    "roboflow/_annotations.coco.json",
]


@pytest.fixture
def annotations(formats):
    return formats / "annotations"


def truths(path, *classes, size=(0, 0)):
    """By the name that the file gives each photo."""
    dataset = read_dataset(path, classes)
    assert dataset.errors == []
    labels = dataset.unpaired or [sample.label for sample in dataset.samples]
    return {a.photo or a.photo_id or a.source.stem: a.truth(size) for a in labels}


def by_pycocotools(annotations, height, width):
    mask = np.zeros((height, width), bool)
    for segmentation in (annotation["segmentation"] for annotation in annotations):
        if isinstance(segmentation, list) or isinstance(segmentation["counts"], list):
            segmentation = coco.frPyObjects(segmentation, height, width)
        mask |= np.atleast_3d(coco.decode(segmentation)).any(axis=2)
    return mask


@pytest.mark.parametrize("name", COCO_FILES)
def test_coco(annotations, name):
    content = json.loads((annotations / name).read_bytes())
    used = {annotation["category_id"] for annotation in content["annotations"]}
    for category in [c for c in content["categories"] if c["id"] in used][:3]:
        ours = truths(annotations / name, category["name"])
        assert any(truth.mask.any() for truth in ours.values())
        for image in content["images"]:
            key = image["id"], category["id"]
            some = [a for a in content["annotations"] if (a["image_id"], a["category_id"]) == key]
            expected = by_pycocotools(some, image["height"], image["width"])
            assert np.array_equal(ours[image["file_name"]].mask, expected)


def test_coco_results_with_compressed_runs(annotations):
    path = annotations / "coco/compressed_rle_results.json"
    results = json.loads(path.read_bytes())
    for number, truth in truths(path, *{str(r["category_id"]) for r in results}).items():
        some = [result for result in results if result["image_id"] == int(number)]
        assert np.array_equal(truth.mask, by_pycocotools(some, *some[0]["segmentation"]["size"]))


def test_labelme_polygons_cover_what_its_own_export_says(annotations):
    exported = json.loads((annotations / "labelme/labelme2coco.json").read_bytes())["annotations"]
    path = annotations / "labelme/2011_000003.json"
    (bottle,), (people,) = truths(path, "bottle").values(), truths(path, "person").values()
    assert bottle.mask.sum() == pytest.approx(exported[2]["area"], rel=0.02)
    assert people.mask.sum() == pytest.approx(exported[0]["area"] + exported[1]["area"], rel=0.01)
    assert people.ignored[290, 320]


def test_labelme_primitives(annotations):
    path = annotations / "labelme/primitives.json"

    def mask(label):
        return truths(path, label)["primitives.jpg"].mask

    assert mask("rectangle").sum() == 101 * 101 + 152 * 103
    assert mask("circle").sum() == pytest.approx(np.pi * (30**2 + 41**2), rel=0.01)
    octagon = np.argwhere(mask("octagon"))
    assert (*octagon.min(axis=0), *octagon.max(axis=0)) == (305, 417, 404, 516)
    with pytest.raises(DataError, match="no outline"):
        mask("line_strip")
    with pytest.raises(DataError, match=r"'circle', 'octagon', 'polygon', 'rectangle'.*--label"):
        truths(path)


def test_cvat(annotations):
    path = annotations / "cvat/cvat_for_images.xml"
    boxes, both = truths(path, "label1"), truths(path, "label1", "")
    assert np.argwhere(boxes["img0.jpg"].mask).tolist() == [
        [y, x] for y in (2, 3) for x in range(4)
    ]
    assert not boxes["img1.jpg"].mask.any()
    triangle = [{"segmentation": [[1, 2, 3, 4, 6, 5]]}]
    assert np.array_equal(both["img1.jpg"].mask, by_pycocotools(triangle, 10, 10))


def test_yolo_takes_the_only_class_in_use(annotations):
    folder = annotations / "roboflow/yolo"
    assert read_dataset(folder).classes == {"apple"}
    for stem, truth in truths(folder, size=(640, 480)).items():
        shares = np.array((folder / f"labels/{stem}.txt").read_text().split()[1:], float)
        expected = polygon2mask((480, 640), shares.reshape(-1, 2)[:, ::-1] * (480, 640) - 0.5)
        assert iou(truth.mask, expected) > 0.985


@pytest.mark.parametrize(
    ("name", "photo"), [("polygons.json", "000000000025.jpg"), ("polygons2.json", "example.png")]
)
def test_label_studio_polygons_find_their_photos(tmp_path, put, annotations, name, photo):
    path = Path(shutil.copy(annotations / "labelstudio" / name, tmp_path))
    result = json.loads(path.read_bytes())[0]["annotations"][0]["result"][0]
    shape = result["original_height"], result["original_width"]
    put(f"images/{photo}", np.zeros(shape, np.uint8))
    (sample,) = read_dataset(tmp_path).samples
    points = np.array(result["value"]["points"])[:, ::-1] * shape / 100 - 0.5
    assert iou(sample.read()[1], polygon2mask(shape, points)) > 0.97


def test_label_studio_brush(annotations):
    """The figures are those of label-studio-sdk's `decode_rle`."""
    (truth,) = truths(annotations / "labelstudio/brush_rle_predictions.json").values()
    pixels = np.argwhere(truth.mask)
    assert truth.mask.shape == (576, 768)
    assert (len(pixels), *pixels.sum(axis=0)) == (29529, 4498913, 14405132)


def test_labels_convert_without_their_photos(tmp_path, annotations):
    path = annotations / "roboflow/_annotations.coco.json"
    done = run("convert", path, "--label", "leaf", "--to", "masks", "-o", tmp_path / "out")
    assert done.code == 0, done.err
    for name, truth in truths(path, "leaf").items():
        assert np.array_equal(opened(tmp_path / "out/masks" / f"{name[:-4]}.png"), truth.mask)


def test_the_inverted_biohit_mask_is_named(formats):
    done = run("check", formats / "inverted-mask")
    assert (done.code, "266.png: it is inverted" in done.out) == (1, True)
    assert "1 error, 0 warnings" in done.out
    assert run("evaluate", formats / "inverted-mask").code == 1


def test_real_close_ups_are_sound_and_their_inverses_are_not(tmp_path, put, data):
    masks = sorted((data / "tonguexpert/train/masks").iterdir())[:200]
    masks = sorted(masks, key=lambda path: -opened(path).mean())[:8]
    for path in masks:
        photo = np.array(Image.open(path.parents[1] / f"images/{path.stem}.webp"))
        for name, mask in (("right", opened(path)), ("wrong", ~opened(path))):
            put(f"{name}/images/{path.name}", photo), put(f"{name}/masks/{path.name}", mask)
    assert run("check", tmp_path / "right").code == 0
    assert run("check", tmp_path / "wrong").out.count("it is inverted") == 8
