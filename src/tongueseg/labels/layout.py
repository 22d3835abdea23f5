"""What the names of a labelled set's folders and files say about them."""

import re
from collections.abc import Iterable
from pathlib import PurePath

from tongueseg.labels.classes import folded

SPLITS = ("train", "val", "test")


def _words(choices: str) -> re.Pattern[str]:
    return re.compile(f"(?<![a-z])({choices})(?![a-z])")


LABEL_WORDS = _words(
    "masks?|labels?|annotations?|annot|anns?|gt|ground.?truths?|segmentations?|segs?|targets?"
    "|segmentationclass(png|aug|raw)?|labelme|jsons?|predictions?|preds?|标签|标注|掩码|掩膜"
)
PHOTO_WORDS = _words("images?|imgs?|jpegimages|photos?|pictures?|originals?|dataset|图片|图像|原图")
SPLIT_WORDS = _words("(train)(?:ing)?(?:set)?|(val)(?:id|idation)?(?:set)?|(test)(?:ing)?(?:set)?")
CHINESE_SPLITS = {"训练集": "train", "验证集": "val", "测试集": "test"}
MASK_AFFIX = re.compile(
    r"[-_. ](masks?|labels?|gt|seg|segmentation|pred|prediction)$|^mask[-_]|^(mask|label)$"
)
# Tools write these beside the real masks: instances, and pictures for people to look at.
DERIVED = re.compile(r"segmentationobject.*|.*visualization|label_viz\.png")
NO_TONGUE = re.compile(r"no[-_ ]?tongues?|negatives?")


def split_named(text: str) -> str:
    """The one split that a folder's or file's name mentions, if any."""
    named = {next(filter(None, m.groups()[1:])) for m in SPLIT_WORDS.finditer(folded(text))}
    return named.pop() if len(named) == 1 else CHINESE_SPLITS.get(text, "")


def split_of(folders: Iterable[str]) -> str:
    """The split that the innermost of these folders is named for, and for nothing else."""
    plain = [folder for folder in places(folders) if folder in SPLITS]
    return plain[-1] if plain else ""


def places(folders: Iterable[str]) -> list[str]:
    """The folders' names without what only says "photos" or "labels": a pair's then agree."""
    names = []
    for folder in folders:
        name = PHOTO_WORDS.sub("", LABEL_WORDS.sub("", folded(folder))).strip("-_. ")
        whole = SPLIT_WORDS.fullmatch(name.rstrip("0123456789-_ ").removesuffix("_set"))
        names.append(split_named(name) if whole else CHINESE_SPLITS.get(name, name))
    return [name for name in names if name]


def is_among_labels(file: PurePath) -> bool:
    """Whether the innermost folder that says either says "labels", not "photos"."""
    for folder in map(folded, reversed(file.parent.parts)):
        if LABEL_WORDS.search(folder) or PHOTO_WORDS.search(folder):
            return bool(LABEL_WORDS.search(folder))
    return False


def is_below_labels(file: PurePath) -> bool:
    return any(LABEL_WORDS.fullmatch(folded(folder)) for folder in file.parent.parts)


def has_mask_affix(file: PurePath) -> bool:
    return MASK_AFFIX.search(folded(file.stem)) is not None


def shows_no_tongue(file: PurePath) -> bool:
    return any(NO_TONGUE.fullmatch(folded(folder)) for folder in file.parent.parts)
