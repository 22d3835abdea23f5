"""Grades of cracks and tooth marks, and when a photo does not allow them."""

from collections.abc import Mapping, Sequence

SIGNS = ("cracks", "tooth_marks")
GRADES = ("none", "light", "severe")
MIN_SHARPNESS = 0.45  # lower than the flag's: a soft photo still shows a crack
IMPEDIMENTS = ("too_small", "side_view", "inside_mouth")

COLUMNS = {
    "cracks": "none, light or severe, as the picture shows them; blank if not_graded",
    "cracks_score": "the expected grade: 0 is none, 1 light and 2 severe",
    "tooth_marks": "none, light or severe, as the picture shows them; blank if not_graded",
    "tooth_marks_score": "the expected grade: 0 is none, 1 light and 2 severe",
    "not_graded": f"why there are no grades: blurred, {', '.join(IMPEDIMENTS)}; else blank",
}


def impediments(flags: Mapping[str, bool], sharpness: float) -> list[str]:
    """The flags that keep the signs from being graded."""
    blurred = ["blurred"] if sharpness < MIN_SHARPNESS else []
    return blurred + [flag for flag in IMPEDIMENTS if flags[flag]]


def grade_figures(scores: Sequence[float], reasons: list[str]) -> dict[str, float | str | None]:
    """Each of `COLUMNS`, from a score for each of `SIGNS`, or from none."""
    figures: dict[str, float | str | None] = dict.fromkeys(COLUMNS)
    for sign, score in zip(SIGNS, scores, strict=False):
        figures |= {sign: GRADES[round(score)], f"{sign}_score": score}
    return figures | {"not_graded": " ".join(reasons) or None}
