"""The errors that users can act on. Each message names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager


class TonguesegError(Exception):
    """Base of every error that the package raises on purpose."""

    def __str__(self) -> str:
        return "\n".join(map(str, self.args))  # each argument is a fault of its own


class PhotoError(TonguesegError, ValueError):
    """An image cannot be read."""


class PhotoTypeError(PhotoError, TypeError):
    """What was passed as a photo is of a type that cannot be one."""


class VideoError(TonguesegError):
    """A video cannot be read."""


class ModelError(TonguesegError):
    """A model or checkpoint cannot be loaded, exported or run."""


class DataError(TonguesegError):
    """A labelled folder or a recipe is not usable as it stands."""


class MeasureError(TonguesegError, ValueError):
    """A mask or a setting does not allow measuring."""


class MaskTypeError(MeasureError, TypeError):
    """What was passed as a mask is of a type that cannot be one."""


class SettingError(TonguesegError, ValueError):
    """An argument or option has a value that cannot be used."""


class ClusterError(TonguesegError):
    """A Dask cluster cannot be reached, or has failed."""


class OutputError(TonguesegError):
    """Results cannot be written where they were asked for."""


class ConflictError(TonguesegError):
    """A change was made to something that had itself changed meanwhile."""


class MissingExtraError(TonguesegError, ImportError):
    """An optional part of the package is not installed."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import into advice on what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'{purpose} needs the {extra} extra: pip install "tongueseg[{extra}]"'
        ) from error
