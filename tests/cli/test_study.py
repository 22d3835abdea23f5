"""`measure`, from photos to one table by patient and visit."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from support import opened, rows, run

PATTERN = "--patient-pattern", r"(?P<patient>\d+)/visit(?P<visit>\d)"


@pytest.fixture
def measure(tmp_path, put, drawing):
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0x9003] = "2026:03:04 09:10:11"
    put("in/007/visit1.jpg", exif=exif), put("in/007/visit2.jpg", drawing[:560])
    put("in/012/visit1.jpg", drawing[:550]), put("in/x/stray.jpg", drawing[:540])

    def measured(*options, table=None, encoding="utf-8"):
        if table:
            (tmp_path / "t.csv").write_text(table, encoding)
            options += "--patient-table", tmp_path / "t.csv"
        done = run("measure", tmp_path / "in", "-o", tmp_path / "out", *options)
        done.rows = rows(tmp_path / "out", "measurements.csv") if done.code == 0 else None
        return done

    return measured


def cells(done, *names):
    return [tuple(row[name] for name in names) for row in done.rows]


def test_a_table_by_patient(measure):
    done = measure(
        *PATTERN, table="patient,sex,status\n7,女,=1+1\n12,男,x\n99,女,y\n", encoding="gbk"
    )
    assert list(done.rows[0])[:7] == "file patient visit sex table_status captured status".split()  # noqa: SIM905
    assert cells(done, "patient", "visit", "sex", "captured") == [
        ("007", "1", "女", "2026-03-04T09:10:11"),
        ("007", "2", "女", ""),
        ("012", "1", "男", ""),
        ("", "", "", ""),
    ]
    assert done.rows[0]["table_status"] == "'=1+1"
    assert "does not match 1 photo: x/stray.jpg" in done.err
    assert "no photo matches 1 row of the patient table: 99" in done.err
    assert measure().rows == done.rows


def test_a_table_by_visit(measure):
    done = measure(*PATTERN, table="patient,visit,kg\n007,1.0,60\n7,2.0,58\n")
    assert cells(done, "kg") == [("60",), ("58",), ("",), ("",)]
    assert "has no row for 1 photo: 012/visit1.jpg" in done.err


def test_a_table_by_photo(measure):
    done = measure(table="file,patient\n007\\visit2.jpg,A\nstray.jpg,B\n")
    assert cells(done, "patient") == [("",), ("A",), ("",), ("B",)]


def test_rows_that_disagree_are_refused(measure):
    done = measure(*PATTERN, table="patient,kg\n007,60\n007,58\n")
    assert done.code == 1
    assert "rows that differ for 007" in done.err


def test_the_methods_and_the_exported_parts(measure, tmp_path):
    measure("--save", "zones,zone-mask,coating-mask", "--pixels-per-mm", 4)
    out = tmp_path / "out"
    methods = (out / "methods.md").read_text(encoding="utf-8")
    assert "| unreviewed | 4 |" in methods
    assert "--pixels-per-mm 4`: 4 photos" in methods
    row = pd.read_csv(out / "measurements.csv", index_col="file").loc["x/stray.jpg"]
    mask, zones, coating = (
        opened(out / f"{k}masks/x/stray.png") for k in ("", "zone-", "coating-")
    )
    assert np.array_equal(zones > 0, mask)
    assert (zones == 1).sum() / mask.sum() == pytest.approx(row["tip_share"], abs=0.01)
    share = row["coating_share"] * (1 - row["unknown_share"])
    assert (coating > 0).sum() / mask.sum() == pytest.approx(share, abs=0.02)
