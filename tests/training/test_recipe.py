from pathlib import Path

import pytest

from tongueseg.errors import DataError

pytest.importorskip("torch", reason="needs the train extra")

from recipes import ship
from tongueseg.training.checkpoint import SHIPPED_CHECKPOINT, Checkpoint
from tongueseg.training.recipe import read_recipe, read_section
from tongueseg.training.signs.training import SignsRecipe

SHIPPED_RECIPE = Path(__file__).parents[2] / "recipes/final.toml"


def test_the_shipped_weights_are_the_end_of_the_committed_recipe():
    checkpoint, recipe = Checkpoint.load(SHIPPED_CHECKPOINT), read_recipe(SHIPPED_RECIPE)
    inference = recipe.inference.model_copy(update={"min_probability": ship.MIN_PROBABILITY})
    assert checkpoint.recipe == recipe.changed({"inference": inference})
    assert checkpoint.step == recipe.steps
    assert all(photo_set.folder.endswith("/train") for photo_set in recipe.sets.values())


@pytest.mark.parametrize("path", sorted(SHIPPED_RECIPE.parent.glob("*.toml")), ids=lambda p: p.stem)
def test_no_committed_recipe_reads_a_test_folder(path):
    if path.stem.startswith("signs"):  # its photos are an argument
        assert read_section(path, SignsRecipe).validation_share > 0
    else:
        assert not any("test" in photos.folder for photos in read_recipe(path).sets.values())


def test_a_recipe_saved_by_notepad(tmp_path):
    (tmp_path / "a.toml").write_text(SHIPPED_RECIPE.read_text(), "utf-8-sig", newline="\r\n")
    assert read_recipe(tmp_path / "a.toml") == read_recipe(SHIPPED_RECIPE)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"seed =", "not valid TOML"),
        (b"sead = 1\n[[phases]]\nsteps = 1", "sead"),
        (b"[[phases]]\nsteps = 1\nsize = 100", "phases.0.size"),
        (b"[[phases]]\nsteps = 1\nweights = { other = 1 }", "not defined: other"),
    ],
)
def test_a_bad_recipe_names_the_cause(tmp_path, content, cause):
    (tmp_path / "a.toml").write_bytes(content)
    with pytest.raises(DataError, match=cause):
        read_recipe(tmp_path / "a.toml")
