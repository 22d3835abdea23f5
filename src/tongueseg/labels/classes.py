"""Which of a set's classes is the tongue."""

import unicodedata
from collections.abc import Collection, Iterable
from difflib import get_close_matches

from tongueseg.errors import DataError

TONGUE = "tongue"
IGNORED = "__ignore__"
TONGUE_NAMES = frozenset(
    [TONGUE, "tongues", "tongue body", "tongue_body", "舌", "舌头", "舌頭", "舌体", "舌體", "舌象"]
)


def folded(name: str) -> str:
    """The form in which names are compared: letter case and full-width forms do not count."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def is_tongue(name: str) -> bool:
    """Whether a class has one of the tongue's usual names."""
    return folded(name) in TONGUE_NAMES


def is_background(name: str) -> bool:
    """Whether a class's shapes cut holes."""
    return folded(name).strip("_") in ("background", "背景")


def is_ignored(name: str) -> bool:
    """Whether a class marks pixels that count as neither tongue nor background."""
    return folded(name).strip("_") in ("ignore", "void")


def listed(names: Iterable[str]) -> str:
    """Quoted, for a message."""
    return ", ".join(map(repr, sorted(names)))


def choose_classes(used: set[str], declared: set[str], asked: Collection[str]) -> frozenset[str]:
    """Those asked for, or those called tongue, or the only one."""
    known = used | declared
    if missing := [name for name in asked if folded(name) not in set(map(folded, known))]:
        raise DataError(f"there is no class {listed(missing)}; there are {listed(used or known)}")
    wanted = set(map(folded, asked)) or TONGUE_NAMES
    chosen = frozenset(name for name in known if folded(name) in wanted)
    if asked or chosen & used or not used:
        return chosen
    if len(set(map(folded, used))) == 1 and not chosen:
        return frozenset(used)
    raise DataError(f"the classes are {listed(used)}: say which is the tongue with --label")


def doubtful_class(
    classes: set[str], chosen: frozenset[str], companions: set[str], asked: bool
) -> str | None:
    """Of the classes in a photo that has none of the chosen, one that may still be the tongue.

    `companions` stand beside a tongue somewhere in the set, and so are other things. If the user
    `asked` for the chosen, only the tongue's usual names raise doubt.
    """
    names = [folded(name) for name in chosen]
    for name in sorted(classes):
        if asked:
            if is_tongue(name) and name not in companions and any(map(is_tongue, chosen)):
                return name
        elif name not in companions or get_close_matches(folded(name), names, 1, 0.8):
            return name
    return None
