import numpy as np
import pytest
from support import run

from tongueseg.datasets.dataset import find_samples, read_dataset
from tongueseg.errors import DataError
from tongueseg.labels.format_names import Format

# Where the photo and the mask called {n} lie, in the split {s}.
LAYOUTS = [
    ("images/{s}/{n}.jpg", "masks/{s}/{n}.png"),
    ("{s}/images/{n}.jpg", "{s}/masks/{n}_mask.png"),
    ("{s}/{n}.jpg", "{s}/{n}_mask.png"),
    ("{s}/{n}.JPG", "{s}/{n}.png"),
    ("{s}_images/{n}.jpg", "{s}_labels/{n}.jpg.png"),
    ("Data/{s}2017/Img/P{n}.jpeg", "Data/{s}2017/GT/p{n}-seg.bmp"),
    ("dataset/{s}/{n}.bmp", "groundtruth/mask/{s}/{n}.bmp"),
    ("图片/{s}/舌 {n}.jpg", "标签/{s}/舌 {n}.png"),
    ("{s}/{n}_json/img.png", "{s}/{n}_json/label.png"),
    ("{s}/patient{n}/photo.jpg", "{s}/patient{n}/mask.png"),
]


@pytest.fixture
def pair(put):
    """Saves a photo whose brightness is its mask's area."""

    def save(photo, mask, area):
        put(photo, np.full((20, 20), area, np.uint8))
        if mask:
            put(mask, np.arange(400).reshape(20, 20) < area)

    return save


def areas(samples):
    read = [(sample.split, *sample.read()) for sample in samples]
    assert all(abs(pixels.mean() - mask.sum()) < 2 for _, pixels, mask in read)
    return sorted((split, mask.sum()) for split, _, mask in read)


@pytest.mark.parametrize(("photo", "mask"), LAYOUTS)
def test_usual_layouts_pair_up_and_keep_their_splits(tmp_path, pair, photo, mask):
    for split, name, area in [
        ("train", 1, 10),
        ("train", 2, 20),
        ("valid", 1, 30),
        ("test", 1, 40),
    ]:
        pair(photo.format(s=split, n=name), mask.format(s=split, n=name), area)
    expected = [("test", 40), ("train", 10), ("train", 20), ("val", 30)]
    assert areas(find_samples(tmp_path)) == expected


def test_voc_with_its_lists_and_legend(tmp_path, pair, put):
    for name, area in (("a", 40), ("b", 80)):
        pair(f"JPEGImages/{name}.jpg", None, area)
        numbers = np.arange(400).reshape(20, 20)
        classes = np.select([numbers < area, numbers > 300], [2, 1]).astype(np.uint8)
        for folder in ("SegmentationClass", "SegmentationObject"):
            put(f"{folder}/{name}.png", classes)
    pair("JPEGImages/for-another-task.jpg", None, 5)
    (tmp_path / "class_names.txt").write_text("_background_\nlip\nTongue\n")
    (lists := tmp_path / "ImageSets/Segmentation").mkdir(parents=True)
    for split, names in {"train": "a\r\n", "val": "b\r\n", "trainval": "a\nb\n"}.items():
        (lists / f"{split}.txt").write_text(names, "utf-8-sig")
    assert areas(find_samples(tmp_path)) == [("train", 40), ("val", 80)]


def test_yolo_settings_name_classes_and_splits(tmp_path, put):
    for folder in ("ward", "clinic"):
        put(f"images/{folder}/test.jpg")
        (tmp_path / f"labels/{folder}").mkdir(parents=True)
        lines = "0 0 0 1 0 1 1\n1 0.25 0.25 0.5 0.25 0.5 0.5 0.25 0.5\n"
        (tmp_path / f"labels/{folder}/test.txt").write_text(lines)
    settings = "train: images/ward\nval: [./images/clinic]\nnames:\n  0: no\n  1: 舌头\n"
    (tmp_path / "data.yaml").write_text(settings, "utf-8-sig")
    found = {(s.name, s.split, s.read()[1].sum()) for s in find_samples(tmp_path / "data.yaml")}
    assert found == {("ward/test.jpg", "train", 193 * 145), ("clinic/test.jpg", "val", 193 * 145)}


def test_photos_in_a_no_tongue_folder_need_no_label(tmp_path, pair):
    pair("images/a.png", "masks/a.png", 9)
    pair("images/no-tongue/b.png", None, 0)
    assert areas(find_samples(tmp_path)) == [("", 0), ("", 9)]


def test_two_formats_are_not_guessed_between(tmp_path, pair):
    pair("a.jpg", "a_mask.png", 9)
    (tmp_path / "a.txt").write_text("0 0 0 1 0 1 1")
    with pytest.raises(DataError, match=r"masks and yolo.*--format"):
        find_samples(tmp_path)
    assert areas(read_dataset(tmp_path, format=Format.MASKS).samples) == [("", 9)]


def test_photos_may_be_elsewhere(tmp_path, pair):
    pair("shots/a.jpg", "work/masks/a.png", 9)
    with pytest.raises(DataError, match="--photos"):
        find_samples(tmp_path / "work")
    dataset = read_dataset(tmp_path / "work", photos_folder=tmp_path / "shots")
    assert areas(dataset.samples) == [("", 9)]


@pytest.mark.parametrize("folders", [("train", "test"), ("ann-lee", "bo")])
def test_a_stray_mask_is_not_given_to_a_namesake(tmp_path, pair, put, folders):
    first, second = folders
    pair(f"images/{first}/1.jpg", f"masks/{first}/1.png", 9)
    pair(f"images/{second}/2.jpg", f"masks/{first}/2.png", 9)
    assert len(read_dataset(tmp_path).all_errors) == 2


def test_lists_beside_images_and_masks_give_the_split(tmp_path, pair):
    for name, split, area in (("a", "train", 5), ("test", "test", 9)):
        pair(f"images/{name}.png", f"masks/{name}.png", area)
        (tmp_path / f"{split}.txt").write_text(f"images/{name}.png masks/{name}.png\n")
    assert areas(find_samples(tmp_path)) == [("test", 9), ("train", 5)]


def test_masks_made_beside_their_photos_are_labels(tmp_path, put):
    put("lab/train/images/a.jpg")
    run("segment", tmp_path / "lab/train/images", "-o", tmp_path / "lab/train")
    (sample,) = find_samples(tmp_path / "lab")
    assert (sample.split, sample.read()[1].any()) == ("train", True)
