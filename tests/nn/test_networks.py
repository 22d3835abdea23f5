import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from tongueseg import ModelError
from tongueseg.nn import NETWORKS, build
from tongueseg.nn.losses import supervised_loss


@pytest.fixture(params=NETWORKS)
def network(request):
    torch.manual_seed(0)
    return build(request.param)


@pytest.mark.parametrize("size", [(64, 64), (77, 141)])
def test_logits_have_the_inputs_size(network, size):
    assert network.eval()(torch.randn(2, 3, *size)).shape == (2, 1, *size)


def test_a_batch_of_one_reaches_every_parameter(network):
    targets = (torch.rand(1, 1, 96, 96) > 0.5).float()
    supervised_loss(network.train()(torch.randn(1, 3, 96, 96)), targets).backward()
    assert [name for name, p in network.named_parameters() if p.grad is None] == []


def test_an_unknown_network_lists_the_known():
    with pytest.raises(ModelError, match="bghnet-lite"):
        build("other")
