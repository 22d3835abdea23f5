"""Whatever is done to a study, no correction is lost, and all of a photo's files agree."""

import json
import os
import random
import shutil
import sys
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw
from pycocotools.coco import COCO
from support import column, iou, opened, rows, run

from tongueseg.results.journal import Journal

SIZE, PHOTOS, STEPS = (256, 192), 3, 14
EVERYTHING = "--save", "mask,crop,labelme,coco"


def painted(path):
    canvas = Image.new("1", SIZE)
    for shape in json.loads(path.read_text())["shapes"]:
        ImageDraw.Draw(canvas).polygon(np.ravel(shape["points"]).tolist(), fill=1, outline=1)
    return np.array(canvas)


class Study:
    """What the user does, and what they may expect of it."""

    def __init__(self, seed, study, out, put, drawing):
        self.rng, self.study, self.out, self.put = random.Random(seed), study, out, put
        self.pixels = [np.roll(drawing, 45 * n, axis=1)[::3, ::3] for n in range(PHOTOS)]
        self.names = [f"p{n}" for n in range(PHOTOS)]  # of the outputs, which stay
        shutil.rmtree(study.photos)
        self.paths = [put(f"in/p{n}.jpg", pixels) for n, pixels in enumerate(self.pixels)]
        self.corrections, self.unread, self.serial = {}, set(), count()
        study.segment(*EVERYTHING)

    def edit(self):
        number = self.rng.randrange(PHOTOS)
        if number in self.unread:  # two edits of one photo at once are a conflict
            return
        x, y, name = 60 + 4 * next(self.serial), self.rng.randrange(50, 90), self.names[number]
        mask = np.zeros(SIZE[::-1], bool)
        mask[y : y + 60, x : x + 50] = True
        where = self.rng.choice(["mask", "labelme", "coco"])
        coco = json.loads((self.out / "coco.json").read_text())
        ids = [i["id"] for i in coco["images"] if i["file_name"] == self.paths[number].name]
        if where == "coco" and ids and self.paths[number].exists():
            (shape,) = (a for a in coco["annotations"] if a["image_id"] == ids[0])
            shape["segmentation"] = [[x, y, x + 50, y, x + 50, y + 60, x, y + 60]]
            (self.out / "coco.json").write_text(json.dumps(coco))
        elif where == "labelme":
            self.study.draw(name, x, y, x + 50, y + 60)
        else:
            self.put(f"out/masks/{name}.png", mask)
        self.corrections[number] = mask
        self.unread.add(number)

    def rename(self):
        if (path := self.paths[number := self.rng.randrange(PHOTOS)]).exists():
            self.paths[number] = path.rename(path.with_stem(f"new{next(self.serial)}"))

    def retag(self):
        if (path := self.paths[number := self.rng.randrange(PHOTOS)]).exists():
            self.put(path, self.pixels[number], comment=str(next(self.serial)))

    def delete_or_restore(self):
        path = self.paths[self.rng.randrange(1, PHOTOS)]
        bin = self.out.parent / path.name
        shutil.move(*((path, bin) if path.exists() else (bin, path)))

    def kill(self):
        """In a fork, which ends without any clean-up at one of its writes."""
        writes_left, command = self.rng.randrange(12), self.rng.choice(["segment", "measure"])
        if child := os.fork():
            os.waitpid(child, 0)
            return

        def fatal(write):
            def call(*arguments):
                nonlocal writes_left
                if (writes_left := writes_left - 1) < 0:
                    os._exit(9)
                return write(*arguments)

            return call

        Path.replace, Journal.commit = fatal(Path.replace), fatal(Journal.commit)
        try:
            run(command, self.study.photos, "-o", self.out)
        finally:
            os._exit(0)

    def segment(self):
        self.study.segment(*self.rng.choice([(), ("--redo",), ("--accurate",), EVERYTHING]))
        self.check()

    def measure(self):
        self.study.measure()
        self.check()

    def check(self):
        self.unread.clear()
        out, coco = self.out, COCO(self.out / "coco.json")
        expected = {n: "ok" if p.exists() else "missing" for n, p in enumerate(self.paths)}
        assert dict(enumerate(row["status"] for row in rows(out))) == expected
        for number, (name, path) in enumerate(zip(self.names, self.paths, strict=True)):
            if not path.exists():
                continue
            mask = opened(out / f"masks/{name}.png")
            assert np.array_equal(mask, self.corrections.get(number, mask))
            assert iou(painted(out / f"labelme/{name}.json"), mask) > 0.99
            assert opened(out / f"crops/{name}.png").shape[0] == mask.any(axis=1).sum()
            # A file that the user edited keeps its bytes, and so the order of the photos.
            shapes = [coco.annToMask(shape).view(bool) for shape in coco.anns.values()]
            assert any(np.array_equal(shape, mask) for shape in shapes)
            if (out / "measurements.csv").exists():
                area = column(out, "area_px", "measurements.csv").get(path.name)
                assert area in (None, str(mask.sum()))


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("seed", range(int(os.environ.get("TONGUESEG_TEST_SEEDS", 20))))
def test_any_sequence(seed, study, out, put, drawing):
    user = Study(seed, study, out, put, drawing)
    actions = [user.edit] * 3 + [user.kill] * 2 + [user.rename, user.retag, user.delete_or_restore]
    for action in user.rng.choices([*actions, user.segment, user.measure], k=STEPS):
        action()
    for path in user.paths:
        if not path.exists():
            shutil.move(out.parent / path.name, path)
    user.measure()
    sources = [row["mask_source"] for row in rows(out, "measurements.csv")]
    assert sources == ["user" if n in user.corrections else "model" for n in range(PHOTOS)]
