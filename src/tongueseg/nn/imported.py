"""A user's own network, which a recipe names by its import path."""

import pkgutil
import sys
from pathlib import Path

from torch import Tensor, nn

from tongueseg.errors import ModelError
from tongueseg.nn.network import Network, Outputs

# Importing runs code. So a path counts only once a user's recipe has named it: one that a
# downloaded checkpoint names does not.
_allowed: set[str] = set()


def is_import_path(name: str) -> bool:
    """Such as "my_networks:UNet", or "my_networks.UNet"."""
    return ":" in name or "." in name


def allow(path: str, *folders: Path) -> None:
    """Let this process import `path`, from the installed packages or else from `folders`."""
    if is_import_path(path):
        _allowed.add(path)
        sys.path += [f for f in (str(folder.resolve()) for folder in folders) if f not in sys.path]


def is_allowed(path: str) -> bool:
    """Whether `allow` has been called for it."""
    return path in _allowed


def imported_network(path: str) -> Network:
    """Calls what `path` names, without arguments."""
    if not is_allowed(path):
        raise ModelError(
            f"the network {path!r} is somebody's own code, which a checkpoint cannot ask to have "
            "run: if you trust it, give a --recipe that names it"
        )
    try:
        module = pkgutil.resolve_name(path)()
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise ModelError(f"cannot make the network {path!r}: {error}") from error
    if not isinstance(module, nn.Module):
        raise ModelError(f"{path!r} gave a {type(module).__name__}, not a torch.nn.Module")
    return module if isinstance(module, Network) else _PlainModule(module)


class _PlainModule(Network):
    stride = 32  # what most encoders need

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def outputs(self, photos: Tensor) -> Outputs:
        logits = self.module(photos)
        if not (isinstance(logits, Tensor) and logits.ndim == 4 and logits.shape[1] == 1):
            found = tuple(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
            raise ModelError(f"the network must give logits (N, 1, H, W), but gave {found}")
        return Outputs(logits)
