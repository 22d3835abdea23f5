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
CHINESE_SPLITS |= {name.removesuffix("集"): split for name, split in CHINESE_SPLITS.items()}
LIST_WORDS = re.compile(
    r"(auto)?split|lists?|file(name)?s?|names|paths|pairs|(?<![a-z])ids?|data(?!set)"
)
PHOTO_COLUMN = re.compile(r"((file|photo|image|img|picture|path|文件|图|照片)\D*|name|id)")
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


def split_of_list(stem: str) -> str:
    """The split that a file is named for, with no other words than "list" and the like."""
    return split_of([LIST_WORDS.sub("", folded(stem))])


def is_column_of_photos(title: str) -> bool:
    """Whether a table's column is called what a column of photos' names would be."""
    return PHOTO_COLUMN.fullmatch(folded(title)) is not None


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
    """Whether any folder above the file is called just "labels" or the like."""
    return any(LABEL_WORDS.fullmatch(folded(folder)) for folder in file.parent.parts)


def has_mask_affix(file: PurePath) -> bool:
    """As in `a_mask.png` or `mask-a.png`."""
    return MASK_AFFIX.search(folded(file.stem)) is not None


def shows_no_tongue(file: PurePath) -> bool:
    """Whether a photo lies in a folder such as `no-tongue`."""
    return any(NO_TONGUE.fullmatch(folded(folder)) for folder in file.parent.parts)
