import json

import numpy as np
import pytest
from PIL import Image, ImageDraw
from pycocotools.coco import COCO
from scipy import ndimage
from support import BLANK, iou, opened, run

from tongueseg.datasets.dataset import find_samples
from tongueseg.labels import painting
from tongueseg.labels.format_names import WRITTEN_FORMATS
from tongueseg.labels.tracing import trace

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")  # pycocotools' own


@pytest.fixture
def masks(put, drawing, truth):
    y, x = np.indices(truth.shape)
    awkward = (truth & (np.hypot(x - 380, y - 330) > 30)) | (np.hypot(x - 767, y - 60) < 25)
    masks = {"train/1": truth, "train/舌 <&> 2": awkward, "val/1": truth & False}
    for number, (name, mask) in enumerate(masks.items()):
        put(f"lab/images/{name}.jpg", drawing // (number + 1))
        put(f"lab/masks/{name}.png", mask)
    return masks


@pytest.mark.parametrize("format", WRITTEN_FORMATS)
def test_a_round_trip_keeps_masks_photos_and_splits(tmp_path, masks, format):
    there, back = tmp_path / "there", tmp_path / "back"
    for done in (
        run("convert", tmp_path / "lab", "--to", format, "-o", there),
        run("convert", there, "--to", "masks", "-o", back),
    ):
        assert done.code == 0, done.err
    for name, mask in masks.items():
        again = opened(back / f"masks/{name}.png")
        assert iou(again, mask) >= 0.995 if mask.any() else not again.any()
        photos = [folder / f"images/{name}.jpg" for folder in (back, tmp_path / "lab")]
        assert photos[0].read_bytes() == photos[1].read_bytes()


def test_pycocotools_reads_the_same_masks(tmp_path, masks):
    run("convert", tmp_path / "lab", "--to", "coco", "-o", tmp_path / "out")
    coco = COCO(tmp_path / "out/annotations/instances_train.json")
    assert len(coco.anns) == 2
    for annotation in coco.anns.values():
        expected = masks[f"train/{coco.imgs[annotation['image_id']]['file_name'][:-4]}"]
        assert np.array_equal(coco.annToMask(annotation), expected)
        assert annotation["area"] == expected.sum()


@pytest.mark.parametrize("fill", [painting.by_corners, painting.by_centres])
@pytest.mark.parametrize("seed", range(15))
def test_any_mask_survives_tracing(seed, fill):
    rng = np.random.default_rng(seed)
    mask = ndimage.gaussian_filter(rng.normal(size=(90, 120)), rng.uniform(1, 12)) > 0
    painted = np.any([fill(points, (120, 90)) for points in trace(mask, fill)], axis=0)
    assert iou(painted, mask) >= 0.995


def test_nothing_is_overwritten(tmp_path, masks):
    done = run("convert", tmp_path / "lab", "--to", "yolo", "-o", tmp_path / "lab")
    assert (done.code, "not empty" in done.err) == (1, True)


def test_ignored_areas_are_kept_or_their_loss_is_told(tmp_path, put, truth):
    levels = truth.astype(np.uint8)
    levels[:50, :50] = 255
    put("lab/a.jpg"), put("lab/a_mask.png", levels)
    for format in ("voc", "labelme"):
        run("convert", tmp_path / "lab", "--to", format, "-o", tmp_path / format)
        (sample,) = find_samples(tmp_path / format)
        assert sample.truth(sample.open()).ignored.sum() == 2500
    assert (
        "no 'ignore'" in run("convert", tmp_path / "lab", "--to", "coco", "-o", tmp_path / "c").err
    )


@pytest.fixture
def outlined(tmp_path, put, drawing):
    put("in/x/a.jpg"), put("in/x/a.png", drawing[::-1]), put("in/wall.jpg", BLANK)
    arguments = "segment", tmp_path / "in", "-o", tmp_path / "out"
    assert run(*arguments, "--save", "mask,labelme,coco,yolo,label-studio").code == 0
    return arguments


@pytest.mark.parametrize("format", ["labelme", "coco", "yolo", "label-studio"])
def test_our_outlines_read_back_as_labels(tmp_path, outlined, format):
    found = json.loads(run("evaluate", tmp_path / "out", "--format", format, "--json").out)
    assert (found["count"], found["with_tongue"], found["false_alarms"]) == (3, 2, 0)
    assert found["iou"] >= 0.995


def test_labelme_would_find_the_photo_and_draw_the_mask(tmp_path, outlined):
    path = tmp_path / "out/labelme/x/a.json"
    content = json.loads(path.read_bytes())
    assert (path.parent / content["imagePath"]).samefile(tmp_path / "in/x/a.jpg")
    canvas = Image.new("1", (content["imageWidth"], content["imageHeight"]))
    ImageDraw.Draw(canvas).polygon([*map(tuple, content["shapes"][0]["points"])], 1, 1)
    assert iou(np.array(canvas), opened(tmp_path / "out/masks/x/a.png")) >= 0.995


def test_a_broken_file_of_labels_stops_the_run_and_stays(tmp_path, outlined):
    (path := tmp_path / "out/coco.json").write_text(broken := path.read_text()[:-9])
    done = run(*outlined)
    assert done.code == 1
    assert "Mend it" in done.err
    assert path.read_text() == broken
