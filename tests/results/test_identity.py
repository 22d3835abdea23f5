"""A photo is its picture, whatever its file is called or tagged with."""

import shutil

import numpy as np
import pytest
from support import column, exif_with, opened, rows


@pytest.fixture
def corrected(study, put, truth):
    study.measure()
    put("out/masks/a.png", truth)
    study.measure()
    return str(truth.sum())


@pytest.mark.parametrize("name", ["renamed.jpg", "visit-1/a.jpg"])
def test_a_renamed_photo_keeps_its_row_and_correction(study, corrected, name):
    (study.photos / name).parent.mkdir(exist_ok=True)
    (study.photos / "a.jpg").rename(study.photos / name)
    study.measure()
    assert list(study.measured("area_px")) == [name, "b.jpg"]
    assert study.measured("area_px")[name] == corrected


@pytest.mark.parametrize("name", ["a.jpg", "renamed.jpg"])
def test_so_does_one_whose_tags_were_edited(study, corrected, put, name):
    (study.photos / "a.jpg").unlink()
    put(f"in/{name}", comment="patient 7")
    study.measure()
    assert list(study.measured("area_px")) == [name, "b.jpg"]
    assert study.measured("area_px")[name] == corrected


def test_a_correction_turns_with_its_photo(study, corrected, put, out, truth):
    put("in/a.jpg", exif=exif_with(6))
    study.measure()
    assert np.array_equal(opened(out / "masks/a.png"), np.rot90(truth, -1))
    assert study.measured("mask_source")["a.jpg"] == "user"


def test_photos_that_swap_names_take_their_outlines_along(study, corrected):
    for old, new in (("a", "c"), ("b", "a"), ("c", "b")):
        (study.photos / f"{old}.jpg").rename(study.photos / f"{new}.jpg")
    study.measure()
    assert study.measured("mask_source") == {"b.jpg": "user", "a.jpg": "model"}


def test_a_deleted_photo_is_missing_until_it_is_back(study, corrected, out, tmp_path):
    shutil.move(study.photos / "a.jpg", tmp_path)
    assert "missing" in study.measure().out
    assert column(out, "status") == study.measured("status") == {"a.jpg": "missing", "b.jpg": "ok"}
    assert study.measured("area_px")["a.jpg"] == ""
    shutil.move(tmp_path / "a.jpg", study.photos)
    study.measure()
    assert study.measured("area_px")["a.jpg"] == corrected


def test_a_copy_gets_a_row_of_its_own(study, corrected, out):
    shutil.copy(study.photos / "a.jpg", study.photos / "0.jpg")
    study.measure()
    assert [row["file"] for row in rows(out)] == ["a.jpg", "b.jpg", "0.jpg"]
    assert study.measured("mask_source")["a.jpg"] == "user"
