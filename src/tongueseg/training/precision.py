"""Making mixed precision pay on a CPU."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import torch
from torch import Tensor, nn


def precision_for(wanted: str) -> Literal["32-true", "bf16-mixed"]:
    """For "auto", bfloat16 only where the hardware has it: emulated, it is slower."""
    if wanted == "auto" and torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = wanted == "auto" and torch.cpu._is_avx512_bf16_supported()
    return "bf16-mixed" if native or wanted == "bf16-mixed" else "32-true"


def placed(network: nn.Module, device: torch.device) -> nn.Module:
    """The network, moved to `device` and made ready to train there."""
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    # PyTorch's bfloat16 gradient for depthwise layers is so slow on a CPU that it undoes the gain.
    for layer in network.modules() if device.type == "cpu" else ():
        if isinstance(layer, nn.Conv2d) and layer.groups > 1:
            layer.forward = partial(_in_float32, layer.forward)  # type: ignore[method-assign]
    return network


def _in_float32(forward: Callable[[Tensor], Tensor], maps: Tensor) -> Tensor:
    with torch.autocast("cpu", enabled=False):
        return forward(maps.float()).to(maps.dtype)
