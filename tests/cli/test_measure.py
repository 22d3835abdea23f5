import csv

import numpy as np
import pandas as pd
import pytest
from support import BLANK, run

import tongueseg


@pytest.fixture
def measure(tmp_path):
    def table(*options, code=0):
        done = run("measure", tmp_path / "in", "-o", tmp_path / "out", *options)
        assert done.code == code, done.err
        return pd.read_csv(tmp_path / "out/measurements.csv", index_col="file"), done.out

    return table


def test_the_table_and_its_dictionary(tmp_path, put, measure, drawing):
    photo = put("in/=舌 #1.png")
    put("in/<b>dim.png", drawing // 3), put("in/wall.jpg", BLANK)
    (tmp_path / "in/bad.jpg").write_text("no")
    table, _ = measure("--pixels-per-mm", 4, code=1)
    assert list(table["status"]) == ["ok", "ok", "error", "no_tongue"]
    expected = tongueseg.measure(photo, tongueseg.segment(photo), pixels_per_mm=4)
    row = table.loc["./=舌 #1.png"]
    assert all(pd.isna(row[k]) if v is None else row[k] == v for k, v in expected.items())
    assert table["tongue_L"].dtype == float
    with (tmp_path / "out/columns.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["column"] for row in csv.DictReader(file)] == ["file", *table.columns]


def test_it_measures_again_only_what_changed(tmp_path, put, measure, drawing, truth):
    put("in/a.jpg"), put("in/b.jpg"), put("in/wall.jpg", BLANK)
    first, _ = measure()
    assert "3 photos had been done" in measure()[1]
    put("out/masks/a.png", truth), put("out/masks/wall.png", truth[:480:2, :640:2])
    table, said = measure()
    assert "1 photo had been done" in said
    assert list(table["mask_source"]) == ["user", "model", "user"]
    assert (table["area_px"]["a.jpg"], table["status"]["wall.jpg"]) == (truth.sum(), "ok")
    assert measure("--angle", 90)[0]["angle"].tolist() == [90] * 3

    put("in/a.jpg", drawing[::-1])  # another photo: the corrected mask is not its own
    assert measure()[0]["mask_source"]["a.jpg"] == "model"
    put("in/a.jpg")
    run("segment", tmp_path / "in", "-o", tmp_path / "out", "--save", "crop")
    back = pd.read_csv(tmp_path / "out/measurements.csv", index_col="file")
    assert back["area_px"]["a.jpg"] == truth.sum()
    assert back["area_px"]["b.jpg"] == first["area_px"]["b.jpg"]


def test_the_users_own_masks(tmp_path, put, measure, truth):
    for name, mask in {
        "a": truth,
        "inverted": ~truth,
        "empty": truth & False,
        "lonely": None,
    }.items():
        put(f"in/{name}.jpg")
        if mask is not None:
            put(f"in/drawn/{name}_mask.png", mask * np.uint8(255))
    table, _ = measure("--masks", tmp_path / "in/drawn", code=1)
    assert list(table["status"]) == ["ok", "no_tongue", "error", "ok"]
    assert table["area_px"]["a.jpg"] == truth.sum()
    assert "is inverted" in table["message"]["inverted.jpg"]
    assert table["mask_source"]["lonely.jpg"] == "model"


@pytest.mark.parametrize(
    "option", ["--zones=0.6,0.6,0.2", "--grey-card=1,2", "--chart=a", "--angle=nan"]
)
def test_a_bad_setting_is_wrong_usage(tmp_path, put, option):
    assert run("measure", put("a.jpg"), "-o", tmp_path / "out", option).code == 2
