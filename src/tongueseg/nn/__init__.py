"""The networks, in PyTorch. Needs the `train` extra."""

from collections.abc import Callable
from functools import partial

from tongueseg.errors import ModelError, needs_extra

with needs_extra("train", "tongueseg.nn"):
    from tongueseg.nn.baselines.dfn import DFN
    from tongueseg.nn.baselines.enet import ENet
    from tongueseg.nn.baselines.lednet import LEDNet
    from tongueseg.nn.baselines.segnet import SegNet
    from tongueseg.nn.baselines.unet import UNet
    from tongueseg.nn.bghnet import BGHNet
    from tongueseg.nn.imported import imported_network, is_import_path
    from tongueseg.nn.lite import BGHNetLite
    from tongueseg.nn.network import Network

NETWORKS: dict[str, Callable[[], Network]] = {
    "bghnet-lite": BGHNetLite,
    "bghnet": BGHNet,
    "bghnet-no-grb": partial(BGHNet, grb=False),
    "bghnet-no-cgm": partial(BGHNet, cgm=False),
    "bghnet-no-ffab": partial(BGHNet, ffab=False),
    "unet": UNet,
    "segnet": SegNet,
    "dfn": DFN,
    "enet": ENet,
    "lednet": LEDNet,
}


def build(name: str, pretrained: bool = False) -> Network:
    """A new network. In eval mode it maps (N, 3, H, W) to logits (N, 1, H, W).

    `pretrained` downloads ImageNet weights for bghnet-lite's encoder.
    """
    if is_import_path(name):
        return imported_network(name)
    if name not in NETWORKS:
        raise ModelError(f"there is no network {name!r}; choose from {', '.join(NETWORKS)}")
    if not pretrained:
        return NETWORKS[name]()
    if name != "bghnet-lite":
        raise ModelError(f'{name} has no ImageNet weights: use start_from = "random"')
    return BGHNetLite(pretrained=True)
