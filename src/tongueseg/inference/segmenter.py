"""`Segmenter` and `segment`: a loaded model, applied to photos."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from numbers import Real

from tongueseg._utils.parallel import in_order
from tongueseg.errors import SettingError
from tongueseg.geometry import Box, Mask
from tongueseg.inference.runtime import Model, ModelPath
from tongueseg.inference.search import Search
from tongueseg.inference.segmentation import Segmentation
from tongueseg.io.photo import Photo, PhotoSource, open_photo
from tongueseg.io.photo.finding import each_photo


class Segmenter:
    """Finds the tongue in photos. One instance may be called from several threads, and pickled.

    Args:
        model: an exported `.onnx` file or a training run's folder; by default, the shipped model.
        threads: how many one call may use; by default, the usable cores, up to four.
        device: "cpu" or "cuda".
        accurate: ends with a finer pass and test-time augmentation; a few times slower.
        min_probability: the classifier's threshold for a tongue, 0 to 1; by default, the model's.
    """

    def __init__(
        self,
        model: ModelPath = None,
        threads: int | None = None,
        device: str = "cpu",
        accurate: bool = False,
        min_probability: float | None = None,
    ) -> None:
        if not (min_probability is None or _is_within(min_probability, 0, 1)):
            raise SettingError(f"min_probability must be from 0 to 1, not {min_probability!r}")
        self.model = Model(model, threads, device)
        self.accurate = accurate
        if min_probability is not None:
            self.model.spec = replace(
                self.model.spec, min_probability=min_probability, decisive_confidence=None
            )
        path = None if model is None else self.model.path.resolve()
        self._arguments = path, threads, device, accurate, min_probability

    def segment(self, photo: PhotoSource, box: Sequence[float] | None = None) -> Segmentation:
        """Find the tongue in one photo. A photo without a tongue is no error.

        Args:
            photo: a path, an open binary file, an encoded file's bytes, a PIL image, or a uint8
                array: RGB (H, W, 3), RGBA (H, W, 4) or grey (H, W).
            box: roughly where to look: x0, y0, x1, y1 in pixels of the upright photo.

        Raises:
            PhotoError: if the photo cannot be read.
        """
        opened = open_photo(photo)
        search = Search(self.model, opened, self.accurate)
        tongues = search.find_tongues(None if box is None else _box_within(box, opened.frame))
        if tongues:
            return Segmentation.of_region(opened, *tongues[0], tongue_count=len(tongues))
        return Segmentation(opened, tongue_probability=max(search.classified.values(), default=0))

    def segment_many(
        self, photos: Iterable[PhotoSource], workers: int | None = None
    ) -> Iterator[Segmentation]:
        """Each photo's result, in order and lazily: only a few are in memory at a time.

        `workers` photos are segmented at once; by default, one for each core, up to eight.
        """
        return (result for _, result in in_order(self.segment, each_photo(photos), workers))

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Segmenter, self._arguments


def _is_within(number: object, low: float, high: float) -> bool:
    return isinstance(number, Real) and low <= float(number) <= high


def _box_within(numbers: Sequence[float], frame: Box) -> Box:
    try:
        box = Box(*(round(float(number)) for number in numbers))
    except TypeError, ValueError, OverflowError:
        raise SettingError(f"box must be four numbers x0, y0, x1, y1, not {numbers!r}") from None
    if not box.overlap(frame):
        raise SettingError(
            f"the box {tuple(box)} covers none of the {frame.width}x{frame.height} photo: "
            "give x0, y0, x1, y1 in pixels"
        )
    return box.clipped(frame)


@cache
def shared_segmenter(threads: int | None = 1) -> Segmenter:
    """The shipped model, loaded once."""
    return Segmenter(threads=threads)


def shipped_mask(photo: Photo) -> Mask:
    """The shipped model's mask, for checks that want a second opinion on a label."""
    return shared_segmenter().segment(photo).mask


def segment(photo: PhotoSource, box: Sequence[float] | None = None) -> Segmentation:
    """Find the tongue in one photo with the shipped model, which is loaded once.

    Args:
        photo: a path, an open binary file, an encoded file's bytes, a PIL image, or a uint8
            array: RGB (H, W, 3), RGBA (H, W, 4) or grey (H, W).
        box: roughly where to look: x0, y0, x1, y1 in pixels of the upright photo.
    """
    return shared_segmenter(None).segment(photo, box)


def segment_many(
    photos: Iterable[PhotoSource], workers: int | None = None
) -> Iterator[Segmentation]:
    """Lazily segment a folder, or any iterable of photos, with the shipped model, in order.

    `workers` photos are segmented at once; by default, one for each core, up to eight.
    """
    return shared_segmenter(1).segment_many(photos, workers)
