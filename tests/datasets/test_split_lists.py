import pytest

from tongueseg.datasets.dataset import find_samples, read_dataset

TRAIN, TEST = ["p01", "p02"], ["舌 3", "p04"]
EXPECTED = {"p01.jpg": "train", "p02.jpg": "train", "舌 3.jpg": "test", "p04.jpg": "test"}


def splits(folder):
    return {sample.name: sample.split for sample in find_samples(folder)}


def write_lists(folder, name, line, header="", encoding="utf-8"):
    for split, photos in (("train", TRAIN), ("test", TEST)):
        (path := folder / name.format(split)).parent.mkdir(exist_ok=True, parents=True)
        lines = [line.format(photo, number) for number, photo in enumerate(photos)]
        path.write_text(header + "\n".join(lines), encoding)


@pytest.mark.parametrize(
    "line",
    [
        "{0}",
        "{0}.jpg",
        '"C:\\My set\\images\\{0}.jpg"',
        "'./images/{0}.jpg'",
        "/data/images/{0}.jpg 0",
        "images/{0}.jpg masks/{0}.png",
        '"images/{0}.jpg" "masks/{0}.png"',
        "images\\{0}.jpg\tmasks\\{0}.png",
        "{0},1",
    ],
)
def test_the_usual_forms(four, line):
    write_lists(four, "{}.txt", line)
    assert splits(four) == EXPECTED


@pytest.mark.parametrize(
    "name",
    [
        "{}_list.txt",
        "{}list.txt",
        "list-{}.TXT",
        "autosplit_{}.txt",
        "splits/{}.lst",
        "tongue_{}.txt",
    ],
)
def test_the_usual_names(four, name):
    write_lists(four, name, "{0}.jpg")
    assert splits(four) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_the_usual_encodings(four, encoding):
    write_lists(four, "{}.txt", "{0}.jpg", encoding=encoding)
    assert splits(four) == EXPECTED


def test_csv_lists(four):
    write_lists(
        four, "{}.csv", "{1},images/{0}.jpg,masks/{0}.png", header="My photos\n,image,mask\n"
    )
    assert splits(four) == EXPECTED


def test_a_table_with_a_column_of_splits(four):
    lines = [f"{name};{split};7" for name, split in EXPECTED.items()]
    (four / "metadata.csv").write_text("\n".join(["file;Split;age", *lines]), "utf-8")
    assert splits(four) == EXPECTED


def test_lists_that_data_yaml_names(four):
    (four / "a.txt").write_text("p01.jpg\np02.jpg")
    (four / "b.txt").write_text("舌 3.jpg\np04.jpg", "utf-8")
    (four / "data.yaml").write_text("train: /old/place/a.txt\ntest: b.txt\nnames: [tongue]")
    assert splits(four) == EXPECTED


@pytest.mark.parametrize("lines", ["p3.jpg\np4.jpg", "舌 3.jpg\np4.jpg", "p4.jpg\n舌 3.jpg"])
def test_a_line_that_may_mean_an_unlisted_photo_is_an_error(four, lines):
    write_lists(four, "{}.txt", "{0}")
    (four / "test.txt").write_text(lines, "utf-8")
    (error,) = read_dataset(four).errors
    assert "test.txt" in error
    assert "'p4.jpg'" in error


def test_so_is_an_empty_list(four):
    write_lists(four, "{}.txt", "{0}")
    (four / "test.txt").write_text("")
    assert "test.txt: it lists no photo" in read_dataset(four).errors[0]


def test_a_removed_photo_and_other_files_do_no_harm(four):
    write_lists(four, "{}.txt", "{0}", header="removed.jpg\n")
    (four / "test_results.csv").write_text("file,iou\np01.jpg,0.9")
    (four / "train_log.txt").write_text("epoch 1")
    assert splits(four) == EXPECTED
    assert len(read_dataset(four).warnings) == 2
