"""The networks, in PyTorch. Needs the `train` extra."""

from collections.abc import Callable

from tongueseg.errors import ModelError, needs_extra

with needs_extra("train", "tongueseg.nn"):
    from torch import nn

    from tongueseg.nn.lite import BGHNetLite

NETWORKS: dict[str, Callable[[bool], nn.Module]] = {"bghnet-lite": BGHNetLite}


def build(name: str, pretrained: bool = False) -> nn.Module:
    """A new network. In eval mode it maps (N, 3, H, W) to logits (N, 1, H, W).

    `pretrained` downloads ImageNet weights for the encoder.
    """
    if name not in NETWORKS:
        raise ModelError(f"there is no network {name!r}; choose from {', '.join(NETWORKS)}")
    return NETWORKS[name](pretrained)
