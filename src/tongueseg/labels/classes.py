"""Which of a set's classes is the tongue."""

import unicodedata
from collections.abc import Collection, Iterable
from difflib import get_close_matches

from tongueseg.errors import DataError

TONGUE = "tongue"
IGNORED = "__ignore__"
TONGUE_NAMES = frozenset([TONGUE, "舌", "舌头", "舌体", "舌頭", "舌體"])


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def is_background(name: str) -> bool:
    return folded(name).strip("_") in ("background", "背景")


def is_ignored(name: str) -> bool:
    return folded(name).strip("_") in ("ignore", "void")


def listed(names: Iterable[str]) -> str:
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


def misspelt(classes: set[str], chosen: frozenset[str]) -> str | None:
    """A class whose name is nearly the tongue's."""
    names = [folded(name) for name in chosen]
    return next((c for c in sorted(classes) if get_close_matches(folded(c), names, 1, 0.8)), None)
