"""What every network must do."""

import json

import numpy as np
import pytest
from support import run

torch = pytest.importorskip("torch", reason="needs the train extra")

from paper.experiment import cost_of
from tongueseg import ModelError, Segmenter
from tongueseg.nn import NETWORKS, build
from tongueseg.nn.baselines.unpooling import pool, unpool
from tongueseg.nn.bghnet.context import pool_to
from tongueseg.nn.blocks import interleave
from tongueseg.nn.losses import HybridLoss
from tongueseg.nn.preprocessing import normalise
from tongueseg.training.checkpoint import Checkpoint

RECIPE = """
network = "{name}"
start_from = "random"
batch_size = 2
validation_share = 0
inference = {{ two_pass = false, locate_size = 64 }}
phases = [{{ steps = 2, size = 64, random_crop = {{ rotation = 20 }} }}]
"""


@pytest.fixture(params=NETWORKS)
def name(request):
    torch.manual_seed(0)
    return request.param


def test_logits_have_the_inputs_size(name):
    network = build(name).eval()
    with torch.no_grad():
        for size in ((64, 64), (77, 141)):
            assert network(torch.randn(2, 3, *size)).shape == (2, 1, *size)
        photos = torch.zeros(1, 3, 777, 1419, device="meta")
        assert network.to("meta")(photos).shape == (1, 1, 777, 1419)


def test_a_batch_of_one_reaches_every_parameter(name):
    network = build(name).train()
    targets = (torch.rand(1, 1, 90, 100) > 0.5).float()
    HybridLoss()(network(torch.randn(1, 3, 90, 100)), targets).backward()
    assert [key for key, p in network.named_parameters() if p.grad is None] == []
    assert all(p.grad.isfinite().all() for p in network.parameters())


def test_trains_exports_and_runs(name, tmp_path, put, drawing, truth):
    photo, model = put("set/images/a.jpg"), tmp_path / "run/model.onnx"
    put("set/masks/a.png", truth)
    (tmp_path / "a.toml").write_text(RECIPE.format(name=name))
    done = run("train", tmp_path / "set", "--recipe", tmp_path / "a.toml", "-o", model.parent)
    assert done.code == 0, done.err

    pixels = drawing[::5, ::7].copy()
    with torch.no_grad():
        expected = (
            Checkpoint.load(model.parent).network().eval()(normalise(torch.tensor(pixels[None])))
        )
    assert np.abs(Segmenter(model).model.logits(pixels) - expected[0, 0].numpy()).mean() < 1e-3
    assert run("segment", photo, "-o", tmp_path / "out", "--model", model).code == 0
    assert (
        json.loads(run("evaluate", tmp_path / "set", "--model", model, "--json").out)["count"] == 1
    )


def test_bghnet_costs_what_the_paper_says():
    assert cost_of("bghnet") == pytest.approx((15.45e6, 11.22e9), rel=0.1)


def test_bghnet_has_three_side_outputs():
    final, sides, _ = build("bghnet").train()(torch.randn(1, 3, 64, 64))
    assert [logits.shape[-1] for logits in (*sides, final)] == [8, 16, 32, 64]


@pytest.mark.parametrize("part", ["grb", "cgm", "ffab"])
def test_each_switch_takes_something_out(part):
    assert cost_of(f"bghnet-no-{part}")[0] < cost_of("bghnet")[0]


@pytest.mark.parametrize(
    ("name", "published"),
    [("unet", 31.03e6), ("segnet", 29.46e6), ("enet", 0.37e6), ("lednet", 0.94e6)],
)
def test_baselines_have_their_published_sizes(name, published):
    assert cost_of(name)[0] == pytest.approx(published, rel=0.03)


@pytest.mark.parametrize("size", [(32, 32), (49, 89), (4, 2)])
@pytest.mark.parametrize("cells", [1, 3, 5])
def test_exportable_pooling_is_pytorchs_adaptive_pooling(size, cells):
    maps = torch.randn(2, 3, *size)
    torch.testing.assert_close(pool_to(maps, cells), torch.nn.AdaptiveAvgPool2d(cells)(maps))


def test_exportable_unpooling_is_pytorchs():
    maxima, places = pool(torch.randn(2, 3, 6, 10))
    assert torch.equal(unpool(maxima, places), torch.nn.MaxUnpool2d(2)(maxima, places))


def test_interleaving_is_a_channel_shuffle():
    maps = torch.randn(2, 12, 3, 5)
    assert torch.equal(interleave(list(maps.chunk(4, 1))), torch.nn.ChannelShuffle(4)(maps))


def test_an_unknown_network_lists_the_known():
    with pytest.raises(ModelError, match="bghnet-lite"):
        build("other")
