from pathlib import Path

import numpy as np
import pytest

from tongueseg.errors import DataError

pytest.importorskip("torch", reason="needs the train extra")

from tongueseg.training.checkpoint import SHIPPED_CHECKPOINT, Checkpoint
from tongueseg.training.recipe import Augmentation, Phase, PhotoSet, Recipe, read_recipe
from tongueseg.training.sampling import SampleStream
from tongueseg.training.splitting import split_sets

SHIPPED_RECIPE = Path(__file__).parents[2] / "recipes/bghnet-lite.toml"


def test_the_shipped_weights_are_the_end_of_the_committed_recipe():
    checkpoint, recipe = Checkpoint.load(SHIPPED_CHECKPOINT), read_recipe(SHIPPED_RECIPE)
    assert (checkpoint.recipe, checkpoint.step) == (recipe, recipe.steps)
    assert all(photo_set.folder.endswith("/train") for photo_set in recipe.sets.values())


def test_a_recipe_saved_by_notepad(tmp_path):
    (tmp_path / "a.toml").write_text(SHIPPED_RECIPE.read_text(), "utf-8-sig", newline="\r\n")
    assert read_recipe(tmp_path / "a.toml") == read_recipe(SHIPPED_RECIPE)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"seed =", "not valid TOML"),
        ("seed = 1".encode("utf-16"), "UTF-8"),
        (b"sead = 1\n[[phases]]\nsteps = 1", "sead"),
        (b"[[phases]]\nsteps = 1\nsize = 100", "phases.0.size"),
        (b"[[phases]]\nsteps = 1\nweights = { other = 1 }", "not defined: other"),
    ],
)
def test_a_bad_recipe_names_the_cause(tmp_path, content, cause):
    (tmp_path / "a.toml").write_bytes(content)
    with pytest.raises(DataError, match=cause):
        read_recipe(tmp_path / "a.toml")


def test_masks_follow_their_photos_through_every_geometric_change(tmp_path, put, truth):
    put("red/images/a.png", np.where(truth[..., None], *np.uint8([[255, 0, 0], [0, 0, 255]])))
    put("red/masks/a.png", truth)
    put("green/images/a.png", np.full((300, 300, 3), (0, 255, 0), np.uint8))
    sets = {
        "red": PhotoSet(folder="red"),
        "green": PhotoSet(folder="green", no_tongue=True, backdrop=True, mouth=(0.5, 0.6)),
    }
    shares = Augmentation(wide=0.5, turned=0.5, astray=0.2, recoloured=0, degraded=0, coated=0)
    phase = Phase(steps=1, size=128, weights={"red": 1}, augmentation=shares)
    recipe = Recipe(sets=sets, phases=[phase], validation_share=0)
    stream = SampleStream(split_sets(tmp_path, recipe)[0], recipe)
    samples = [stream.sample(number, phase) for number in range(100)]
    assert sum(sample.mask.any() for sample in samples) > 80
    for pixels, mask, _ in samples:
        redness = pixels[..., 0].astype(int) - pixels[..., 1]
        assert (redness[mask > 230] > 100).all()
        assert not mask.any() or (redness[mask < 25] < 100).all()
