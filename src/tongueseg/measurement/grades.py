"""Grades of cracks and tooth marks, and when a photo does not allow them."""

from collections.abc import Mapping, Sequence

SIGNS = ("cracks", "tooth_marks")
GRADES = ("none", "light", "severe")
# Past the flags' own limits: a soft photo, or a tongue a little aside, still shows a crack.
MIN_SHARPNESS, MAX_SIDE_VIEW = 0.45, 0.8

COLUMNS = {
    "cracks": "none, light or severe, as the picture shows them; blank if not_graded",
    "cracks_score": "the expected grade: 0 is none, 1 light and 2 severe",
    "tooth_marks": "none, light or severe, as the picture shows them; blank if not_graded",
    "tooth_marks_score": "the expected grade: 0 is none, 1 light and 2 severe",
    "not_graded": "why there are no grades: blurred, too_small, side_view or inside_mouth",
}


def impediments(flags: Mapping[str, bool], quality: Mapping[str, float]) -> list[str]:
    """The flags that keep the signs from being graded."""
    found = {
        "blurred": quality["sharpness"] < MIN_SHARPNESS,
        "too_small": flags["too_small"],
        "side_view": quality["side_view_score"] > MAX_SIDE_VIEW,
        "inside_mouth": flags["inside_mouth"],
    }
    return [flag for flag, is_in_the_way in found.items() if is_in_the_way]


def grade_figures(scores: Sequence[float], reasons: list[str]) -> dict[str, float | str | None]:
    """Each of `COLUMNS`, from a score for each of `SIGNS`, or from none."""
    figures: dict[str, float | str | None] = dict.fromkeys(COLUMNS)
    for sign, score in zip(SIGNS, scores, strict=False):
        figures |= {sign: GRADES[round(score)], f"{sign}_score": score}
    return figures | {"not_graded": " ".join(reasons) or None}
