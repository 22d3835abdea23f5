"""`train_signs`: from graded photos to a model file for `measure`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
import torch
from pydantic import Field, PositiveFloat

from tongueseg._utils.files import write_atomically
from tongueseg._utils.parallel import in_order
from tongueseg._utils.reporting import Reporter, counted, first_few
from tongueseg.datasets.loading import AnyPath
from tongueseg.errors import DataError, MeasureError, PhotoError, SettingError
from tongueseg.geometry import box_around, frame_of
from tongueseg.inference.segmenter import shared_segmenter
from tongueseg.measurement.analysis import Analysis
from tongueseg.measurement.grades import SIGNS
from tongueseg.measurement.settings import Settings
from tongueseg.measurement.signs_model import SHIPPED_SIGNS, SignsModel, metadata_for
from tongueseg.nn.signs import SignsNetwork
from tongueseg.training.export.small_models import load_weights, small_model
from tongueseg.training.fitting import Schedule, fit
from tongueseg.training.recipe import Size, read_section
from tongueseg.training.signs.graded import Graded, read_grades, weights_of
from tongueseg.training.signs.objective import signs_loss
from tongueseg.training.signs.samples import GradedTongue, SignSamples
from tongueseg.training.splitting import rank_of

MIN_PHOTOS = 10
Agreement = dict[str, dict[str, float]]


class SignsRecipe(Schedule):
    """The defaults fine-tune the shipped model. docs/training.md defines each key."""

    start_from: Literal["shipped", "imagenet"] = "shipped"
    size: Size = 288
    validation_share: float = Field(default=0.2, ge=0, lt=1)
    grader_weights: dict[str, PositiveFloat] = Field(default_factory=dict)
    compact: bool = False


def train_signs(
    photos: AnyPath,
    grades: AnyPath,
    output: AnyPath,
    *,
    recipe: AnyPath | None = None,
    reporter: Reporter | None = None,
) -> Agreement:
    """Fine-tune the grades of cracks and tooth marks on a table of your own.

    Args:
        photos: a folder of photos.
        grades: a CSV file or workbook with a column of photos, and `cracks`, `tooth_marks` or both.
        output: the `.onnx` file to write, for `measure`'s `signs_model`.
        recipe: a TOML file, in place of the defaults.
        reporter: receives progress and warnings.

    Returns:
        For each sign, the share of held-out photos that get the table's grade: from the "shipped"
        model and from the "trained" one.
    """
    reporter, output = reporter or Reporter(), Path(output)
    settings = read_section(Path(recipe), SignsRecipe) if recipe else SignsRecipe()
    if output.suffix.lower() != ".onnx" or output.exists():
        raise SettingError(f"the --output must be a new .onnx file, which {output} is not")
    graded = read_grades(Path(grades), Path(photos), reporter)
    tongues = dict(_tongues(graded, settings, reporter))
    held_out = [photo for photo in tongues if rank_of(photo.name) < settings.validation_share]
    training = [tongue for photo, tongue in tongues.items() if photo not in set(held_out)]
    if len(training) < MIN_PHOTOS:
        raise DataError(f"training needs {MIN_PHOTOS} graded tongues, and has {len(training)}")
    reporter.say(f"Training on {len(training):,} photos; {len(held_out):,} validate.")

    torch.manual_seed(settings.seed)
    network = SignsNetwork(pretrained=settings.start_from == "imagenet")
    if settings.start_from == "shipped":
        load_weights(network, SHIPPED_SIGNS)
    fit(
        network, SignSamples(training, settings.size, settings.seed), signs_loss, settings, reporter
    )
    metadata = metadata_for(settings.size, json.loads(settings.model_dump_json()))
    write_atomically(
        output, small_model(network, settings.size, ["grades", "maps"], metadata, settings.compact)
    )
    models = {"shipped": SHIPPED_SIGNS, "trained": output}
    validation = [tongues[photo] for photo in held_out]
    return _agreement(validation, {n: SignsModel(p) for n, p in models.items() if p.exists()})


def _tongues(
    graded: Graded, settings: SignsRecipe, reporter: Reporter
) -> Iterator[tuple[Path, GradedTongue]]:
    def outlined(path: Path) -> GradedTongue | None:
        try:
            analysis = Analysis.of(shared_segmenter().segment(path), Settings())
        except PhotoError, MeasureError:
            return None
        pixels, mask = analysis.view.detail, cv2.multiply(analysis.view.detail_mask, (255,))
        window = (box_around(mask) or frame_of(mask)).grown(0.06, frame_of(mask)).slices
        levels = [graded[path][sign].level if sign in graded[path] else 0 for sign in SIGNS]
        weights = weights_of(graded[path], settings.grader_weights)
        angle = analysis.axis[0]
        return GradedTongue(pixels[window].copy(), mask[window].copy(), angle, levels, weights)

    left_out = []
    with reporter.progress("Outlining", len(graded)) as advance:
        for path, tongue in in_order(outlined, sorted(graded)):
            if tongue:
                yield path, tongue
            else:
                left_out.append(path.name)
            advance()
    if left_out:
        reporter.warn(
            f"left out, as unreadable or without a tongue: {counted(len(left_out), 'photo')}: "
            f"{first_few(left_out)}"
        )


def _agreement(tongues: list[GradedTongue], models: dict[str, SignsModel]) -> Agreement:
    agreement: Agreement = {}
    for name, model in models.items():
        scores = [model.read(t.pixels, t.mask, t.angle).scores for t in tongues]
        for index, sign in enumerate(SIGNS):
            pairs = zip(tongues, scores, strict=True)
            if same := [round(s[index]) == t.levels[index] for t, s in pairs if t.weights[index]]:
                agreement.setdefault(sign, {})[name] = float(np.mean(same))
    return agreement
