"""Folders as releases 0.1 to 0.3 left them: their journals held no outlines."""

import hashlib
import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from support import column, opened, run

SCHEMA = """
CREATE TABLE photos (source BLOB PRIMARY KEY, digest TEXT, position INT, entry TEXT);
CREATE TABLE names (folded BLOB PRIMARY KEY);
CREATE TABLE written (path BLOB, digest TEXT, PRIMARY KEY (path, digest));
"""


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.fixture(params=[1, 2])
def earlier(request, study, out, put, truth):
    """The earlier model's mask for a.jpg was `truth`."""
    (study.photos / "b.jpg").unlink()
    photo, mask = study.photos / "a.jpg", put("out/masks/a~2.png", truth)
    entry = {
        "folder": str(study.photos),
        "file": "a.jpg",
        "name": "a~2",
        "results": str(out),
        "digest": digest(photo),
        "made_by": "0.1.0 a2be7d35ffa2",
        "answer": {"status": "ok", "message": "", "confidence": 0.9, "tongues": 1},
        "kinds": ["mask"],
        "edited": [],
    }
    if request.param == 2:
        record = {"status": "ok", "figures": {"area_px": 12345}, "own_mask": False, "stamp": "0"}
        entry |= {"kinds": ["mask", "measurements"], "records": {"measurements": record}}
    with closing(sqlite3.connect(out / "journal.sqlite")) as database, database:
        database.executescript(f"{SCHEMA} PRAGMA user_version = {request.param};")
        row = bytes(photo), digest(photo), json.dumps(entry)
        database.execute("INSERT INTO photos VALUES (?, ?, 1, ?)", row)
        database.execute("INSERT INTO written VALUES (?, ?)", (b"masks/a~2.png", digest(mask)))
        if request.param == 2:
            database.execute("INSERT INTO written VALUES (?, '')", (b"measurements.csv",))
    return request.param


def test_an_upgrade_moves_nothing_until_asked(earlier, study, out, truth):
    assert "--redo" in study.segment("--save", "mask,coco").out
    assert column(out, "mask") == {"a.jpg": "masks/a~2.png"}
    assert json.loads((out / "coco.json").read_text())["annotations"][0]["area"] == truth.sum()
    if earlier == 2:
        assert study.measured("area_px") == {"a.jpg": "12345"}
    assert "--redo" not in study.segment("--redo").out
    assert not np.array_equal(opened(out / "masks/a~2.png"), truth)


def test_a_correction_from_then_is_taken_in(earlier, study, out, put, truth):
    corrected = put("out/masks/a~2.png", np.roll(truth, 9, axis=0)).read_bytes()
    assert "Kept 1 file" in study.measure("--redo").out
    assert study.measured("mask_source") == {"a.jpg": "user"}
    assert (out / "masks/a~2.png").read_bytes() == corrected


def test_it_converts(earlier, out, truth):
    assert run("convert", out, "--to", "masks", "-o", out.parent / "set").code == 0
    assert np.array_equal(opened(out.parent / "set/masks/a~2.png"), truth)
