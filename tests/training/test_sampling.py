import pickle

import cv2
import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the train extra")

from tongueseg.geometry import box_around
from tongueseg.training.augment import decoys, marks
from tongueseg.training.pool import PhotoPool
from tongueseg.training.recipe import Augmentation, Phase, PhotoSet, Recipe
from tongueseg.training.sampling import SampleStream
from tongueseg.training.splitting import split_sets

PLAIN = {"recoloured": 0, "degraded": 0, "coated": 0}


@pytest.fixture
def stream_of(tmp_path, put, truth):
    """Of a red tongue on blue, and a green backdrop."""
    put("red/images/a.png", np.where(truth[..., None], *np.uint8([[255, 0, 0], [0, 0, 255]])))
    put("red/masks/a.png", truth)
    put("green/images/a.png", np.full((300, 300, 3), (0, 255, 0), np.uint8))

    def make(unsure_edge=0, **shares):
        sets = {
            "red": PhotoSet(folder="red", unsure_edge=unsure_edge),
            "green": PhotoSet(folder="green", no_tongue=True, backdrop=True, mouth=(0.5, 0.6)),
        }
        phase = Phase(steps=1, size=128, weights={"red": 1}, augmentation=Augmentation(**shares))
        recipe = Recipe(sets=sets, phases=[phase], validation_share=0)
        return SampleStream(PhotoPool(split_sets(tmp_path, recipe).training, recipe)), phase

    return make


def test_masks_follow_their_photos_through_every_geometric_change(stream_of):
    stream, phase = stream_of(
        wide=0.5, turned=0.5, astray=0.2, cut=0.3, tilted=0.3, bent=0.5, **PLAIN
    )
    samples = [stream.sample(number, phase) for number in range(100)]
    assert sum(sample.mask.any() for sample in samples) > 80
    for pixels, mask, _ in samples:
        redness = pixels[..., 0].astype(int) - pixels[..., 1]
        assert (redness[mask > 230] > 64).all()
        assert not mask.any() or (redness[mask < 25] < 64).all()


def test_an_unsure_edge_is_ignored_and_nothing_else(stream_of):
    stream, phase = stream_of(0.03, wide=0, pasted_when_close=0, bent=0.5, **PLAIN)
    for _, mask, ignored in (stream.sample(number, phase) for number in range(20)):
        near, far = (
            cv2.morphologyEx(mask, cv2.MORPH_GRADIENT, np.ones((n, n))) > 127 for n in (2, 15)
        )
        assert (ignored[near] > 127).all()
        assert not ((ignored > 127) & ~far)[8:-8, 8:-8].any()


def test_decoys_and_imitations_have_no_tongue(stream_of):
    stream, phase = stream_of(decoys=1, imitated=0.3)
    assert not any(stream.sample(number, phase).mask.any() for number in range(30))


def test_a_look_alike_has_the_tongues_outline(truth):
    green, mask = np.full((300, 300, 3), (0, 255, 0), np.uint8), truth * np.uint8(255)
    for seed in range(10):
        shape = decoys.look_alike(np.random.default_rng(seed), mask, green).mask > 127
        filled = [part[box_around(part).slices].mean() for part in (shape, truth)]
        assert filled[0] == pytest.approx(filled[1], abs=0.02)


def test_a_stream_sent_to_another_process_gives_the_same_samples(stream_of):
    stream, phase = stream_of(marked=0.5, harsh=0.8, imitated=0.1)
    copy = pickle.loads(pickle.dumps(stream))
    for number in range(40):
        assert np.array_equal(stream.sample(number, phase)[0], copy.sample(number, phase)[0])


def test_marks_stay_on_the_tongue(drawing, truth):
    for seed in range(12):
        marked = marks.mark(np.random.default_rng(seed), drawing, truth * np.uint8(255))
        changed = np.abs(marked.astype(int) - drawing).max(axis=2) > 8
        assert changed[truth].any()
        assert not changed[~truth].any()
