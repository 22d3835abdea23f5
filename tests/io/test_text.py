import json
import random

import pytest

from tongueseg.io.text import read_json, read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("seed", range(12))
def test_one_chinese_word_among_many_numbers(tmp_path, encoding, seed):
    rng = random.Random(seed)
    parts = [
        ("categories", [{"id": 1, "name": rng.choice(["舌", "舌头", "舌象", "齿痕舌"])}]),
        ("segmentation", [[rng.randrange(768), rng.random()] for _ in range(rng.choice([3, 300]))]),
        ("info", {"description": "exported by a labelling tool"}),
    ]
    content = dict(rng.sample(parts, len(parts)))
    text = json.dumps(content, ensure_ascii=False, indent=rng.choice([None, 2, 4, "\t"]))
    (tmp_path / "a.json").write_text(text, encoding)
    assert read_json(tmp_path / "a.json") == content


@pytest.mark.parametrize("name", ["José", "Müller", "François"])
def test_western_names(tmp_path, name):
    (tmp_path / "a.csv").write_text(text := f"file;patient\np01.jpg;{name}\n", "cp1252")
    assert read_text(tmp_path / "a.csv").splitlines() == text.splitlines()
