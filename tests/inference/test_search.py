"""The search's decisions, with scripted networks.

The fake outlines whatever is red, and its classifier reads the blue of the red thing: so a scene
says what each of its patches is taken for.
"""

from dataclasses import replace

import numpy as np
import pytest

from tongueseg.geometry import Box
from tongueseg.inference.model_spec import ModelSpec
from tongueseg.inference.search import Search
from tongueseg.io.photo import Photo

SPEC = ModelSpec("scripted", locate_size=64, refine_size=96, margin=0.15, min_confidence=0)
MIDDLE = Box(200, 200, 320, 340)


class Scripted:
    def __init__(self, locate=lambda logits: logits, **policy):
        self.spec, self._locate = replace(SPEC, **policy), locate
        self.sizes, self.crops = [], 0

    def logits(self, pixels):
        self.sizes.append(len(pixels))
        logits = (pixels[..., 0].astype(np.float32) - 127.5) / 12
        return logits if len(pixels) in (96, 144) else self._locate(logits)

    def tongue_probability(self, crop):
        self.crops += 1
        red = crop[..., 0] > 250
        return float(np.median(crop[..., 2][red]) / 255) if red.any() else 0.0


def scene(*patches, side=512):
    pixels = np.zeros((side, side, 3), np.uint8)
    for box, probability in patches:
        pixels[box.slices] = 255, 0, round(255 * probability)
    return Photo(pixels)


def found(model, photo, near=None, accurate=False):
    return [tongue.region.box for tongue in Search(model, photo, accurate).find_tongues(near)]


def test_a_plain_tongue_takes_one_pass_of_each_kind():
    model = Scripted()
    (box,) = found(model, scene((MIDDLE, 0.9)))
    assert box.iou(MIDDLE) > 0.95
    assert model.sizes == [64, 96]
    assert model.crops == 1


@pytest.mark.parametrize(
    ("probability", "threshold", "count"),
    [(0.4, 0.5, 0), (0.6, 0.5, 1), (0.4, 0.3, 1), (0.01, 0, 1)],
)
def test_the_classifier_decides_however_crisp_the_outline(probability, threshold, count):
    assert len(found(Scripted(min_probability=threshold), scene((MIDDLE, probability)))) == count


def test_the_strongest_peak_is_tried_however_low():
    assert len(found(Scripted(locate=lambda logits: logits - 30), scene((MIDDLE, 0.9)))) == 1


def test_a_finer_search_follows_an_empty_one():
    def only_when_finer(logits):
        if len(logits) == 64:
            logits[:] = -10
            logits[:3, :3] = 0
        return logits

    assert len(found(Scripted(only_when_finer), scene((MIDDLE, 0.9)))) == 1
    assert found(Scripted(only_when_finer, retry_scales=()), scene((MIDDLE, 0.9))) == []


@pytest.mark.parametrize(("side", "sizes"), [(100, [64]), (200, [64, 128]), (512, [64, 256])])
def test_the_second_search_is_as_fine_as_the_photo_allows(side, sizes):
    model = Scripted(retry_scales=(2, 4))
    assert found(model, scene(side=side)) == []
    assert [size for size in model.sizes if size != 96] == sizes


@pytest.mark.parametrize(("side", "count"), [(10, 0), (24, 1)])
def test_a_speck_is_no_tongue(side, count):
    speck = Box(50, 50, 50 + side, 50 + side)
    assert len(found(Scripted(), scene((speck, 1), side=120))) == count


def test_a_tongue_first_seen_in_part_is_followed_out_of_the_crop():
    def only_the_tip(logits):
        logits[: round(0.58 * len(logits))] = -10
        return logits

    (box,) = found(Scripted(only_the_tip), scene((MIDDLE, 0.9)))
    assert box.iou(MIDDLE) > 0.95
    assert found(Scripted(only_the_tip, max_refine_passes=1), scene((MIDDLE, 0.9))) == []


def test_a_look_alike_hides_no_tongue_and_the_largest_comes_first():
    small, lips = Box(400, 400, 460, 460), Box(10, 10, 180, 150)
    boxes = found(Scripted(), scene((lips, 0), (small, 1), (MIDDLE, 0.8)))
    assert [box.iou(meant) > 0.9 for box, meant in zip(boxes, (MIDDLE, small), strict=True)] == [
        True
    ] * 2


def test_only_the_strongest_look_alike_is_outlined():
    model, patches = Scripted(), [(Box(x, 50, x + 60, 110), 0) for x in range(10, 450, 90)]
    assert found(model, scene(*patches)) == []
    assert model.sizes.count(96) == 1
    assert model.crops <= 2 * SPEC.max_proposals


def test_a_box_chooses_among_tongues():
    small = Box(400, 400, 460, 460)
    (box,) = found(Scripted(), scene((small, 1), (MIDDLE, 1)), near=Box(390, 380, 440, 470))
    assert box.iou(small) > 0.9


def test_accurate_ends_with_mirrored_and_finer_passes():
    model = Scripted()
    assert len(found(model, scene((MIDDLE, 0.9)), accurate=True)) == 1
    assert model.sizes[2:] == [96, 96, 144, 144]


def test_a_version_1_model_keeps_its_threshold_and_its_crispest_outlines():
    stored = (
        '{"format_version": 1, "network": "bghnet-lite", "strategy": "two-pass", "locate_size": 64,'
        '"refine_size": 96, "margin": 0.15, "min_confidence": 0.9}'
    )
    model = Scripted()
    model.spec = ModelSpec.from_json(stored).with_classifier_of(SPEC)
    assert len(found(model, scene((MIDDLE, 0)))) == 1
    model.spec = replace(model.spec, min_confidence=1)
    assert found(model, scene((MIDDLE, 1))) == []


def test_a_one_pass_model_obeys_the_classifier_that_it_borrows():
    model = Scripted()
    model.spec = replace(SPEC, refine_size=None).with_classifier_of(SPEC)
    assert len(found(model, scene((MIDDLE, 1)))) == 1
    assert found(model, scene((MIDDLE, 0))) == []
    model.spec = replace(model.spec, min_probability=0)
    assert len(found(model, scene((MIDDLE, 0)))) == 1
