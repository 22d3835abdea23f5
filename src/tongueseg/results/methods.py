"""`methods.md`: how a study's figures were made, and a paragraph that says so for a paper."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from tongueseg import __version__
from tongueseg._utils.reporting import counted
from tongueseg.measurement.settings import ColourChart, Settings
from tongueseg.results.entry import Entry, Maker, Review
from tongueseg.results.layout import Kind, Status
from tongueseg.results.rows import measured_by

STATUSES = {
    Status.OK: "measured",
    Status.NO_TONGUE: "without a tongue",
    Status.EXCLUDED: "excluded",
    Status.ERROR: "failed",
    Status.MISSING: "missing",
}


@dataclass
class Methods:
    """Counts the table's photos, one by one."""

    statuses: Counter[str] = field(default_factory=Counter)
    reviews: Counter[str] = field(default_factory=Counter)
    makers: Counter[Maker] = field(default_factory=Counter)
    releases: Counter[str] = field(default_factory=Counter)
    settings: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)

    def count(self, entry: Entry, status: str) -> None:
        """One row."""
        self.statuses[status] += 1
        self.reviews[entry.review_state] += 1
        if status != Status.OK:
            return
        if entry.prediction and not entry.correction:
            self.makers[entry.prediction.maker] += 1
        self.releases[measured_by(entry)] += 1
        self.settings[json.dumps(entry.settings)] += 1
        figures = entry.records[Kind.MEASUREMENTS]["figures"]
        self.notes.update(filter(figures.get, ("retake", "not_graded", "colour_corrected")))
        self.notes["own_angle"] += entry.angle is not None

    def markdown(self) -> str:
        """The whole file."""
        reviews, notes = self.reviews, self.notes
        counts = {
            "in all": self.statuses.total(),
            **{title: self.statuses[status] for status, title in STATUSES.items()},
            "reviewed: approved, corrected or excluded": self._reviewed,
            "approved": reviews[Review.APPROVED],
            "corrected": reviews[Review.CORRECTED],
            "unreviewed": reviews[Review.UNREVIEWED],
            "measured, with a quality flag": notes["retake"],
            "measured, but not graded": notes["not_graded"],
            "measured with colour correction": notes["colour_corrected"],
            "measured at an angle set for that photo": notes["own_angle"],
        }
        sections = {
            "Methods": [f"Written by tongueseg {__version__}, and again at each change."],
            "For a paper": [self._paragraph(), "", "To cite the software, see its `CITATION.cff`."],
            "Photos": ["| | photos |", "|---|---|", *(f"| {k} | {n} |" for k, n in counts.items())],
            "Model": _listed((_model(maker), n) for maker, n in self.makers.items()),
            "Release": _listed((f"tongueseg {r}", n) for r, n in self.releases.items()),
            "Settings": _listed((_settings(text), n) for text, n in self.settings.items()),
        }
        return "#".join("# " + "\n".join([t, "", *lines, "", ""]) for t, lines in sections.items())

    @property
    def _reviewed(self) -> int:
        return self.reviews.total() - self.reviews[Review.UNREVIEWED]

    def _paragraph(self) -> str:
        statuses, reviews = self.statuses, self.reviews
        is_shipped = all(maker.shipped for maker in self.makers)
        corrected = self.notes["colour_corrected"]
        correction = f"corrected by a reference in {counted(corrected, 'photograph')}"
        return (
            f"The tongue was outlined in {counted(statuses.total(), 'photograph')} with tongueseg "
            f"{' and '.join(sorted(self.releases)) or __version__}, using "
            f"{'its shipped model' if is_shipped else 'a model of our own'}. "
            f"Of these, {self._reviewed:,} were reviewed: {reviews[Review.APPROVED]:,} approved, "
            f"{reviews[Review.CORRECTED]:,} corrected and {statuses[Status.EXCLUDED]:,} excluded. "
            f"No tongue was seen in {statuses[Status.NO_TONGUE]:,}, and "
            f"{statuses[Status.ERROR] + statuses[Status.MISSING]:,} could not be processed, which "
            f"left {statuses[Status.OK]:,} to be measured. Colour is given in CIELAB under D65, "
            f"without highlights, and was {correction if corrected else 'not corrected'}. Coating "
            "was told from the tongue's body by its redness. Where cracks and tooth marks are "
            "graded, that was done by a neural network. The figures describe the photographs, and "
            "are not diagnoses."
        )


def _listed(items: Iterable[tuple[str, int]]) -> list[str]:
    return [f"- {text}: {counted(count, 'photo')}" for text, count in items] or ["None."]


def _model(maker: Maker) -> str:
    text = f"{'the shipped model' if maker.shipped else 'your own model'}, SHA-256 {maker.model}"
    text += f", run by tongueseg {maker.release}"
    text += ", with `--accurate`" if maker.accurate else ""
    chosen = maker.min_probability
    return text if chosen is None else f"{text}, with `--min-probability {chosen:g}`"


def _settings(text: str) -> str:
    """As options. They hold only numbers, so nothing of a user's can become markup."""
    if (stored := json.loads(text)) is None:
        return "not kept by the release that measured them"
    _, signs_digest = stored.pop("signs_model", (None, None))
    settings = Settings.from_json(stored)
    reference, zones = settings.reference, settings.zones
    options: dict[str, Iterable[float | None]] = {
        "zones": (zones.tip, zones.root, zones.side),
        "angle": [settings.angle],
        "pixels-per-mm": [settings.pixels_per_mm],
    }
    words = ["--mirrored"] if settings.mirrored else []
    if isinstance(reference, ColourChart):
        options["chart"] = reference.corners or ()
        words += [] if reference.corners else ["--chart auto"]
    elif reference:
        options["grey-card"] = [*reference.box, reference.lightness]
    for name, numbers in options.items():
        if given := [f"{number:g}" for number in numbers if number is not None]:
            words.append(f"--{name} {','.join(given)}")
    signs = f", with a signs model of SHA-256 {signs_digest}" if signs_digest else ""
    return f"`{' '.join(words)}`{signs}"
