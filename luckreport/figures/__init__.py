"""From a study to SVG. The only user of matplotlib."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from luckreport.analysis.plant.study import PlantStudy
from luckreport.analysis.tables import AnyStudy
from luckreport.figures import (
    curves,
    decisions,
    designs,
    gauges,
    lifetimes,
    looks,
    model_check,
    ranges,
    sets,
    studies,
    what_if,
)
from luckreport.figures.common import Drawn
from luckreport.figures.drawing import PAPER, PHONE, Drawing, Page
from luckreport.figures.picture import Picture
from luckreport.figures.plant import PLANT_FIGURES

FIGURES = (
    *(gauges.questions, gauges.contrasts, gauges.designs),
    *(ranges.forest, ranges.groups, ranges.imprecision, studies.forest_of_studies),
    *(sets.plane, sets.simplex),
    *(curves.densities, curves.bands, curves.predictive, model_check.observed_and_predicted),
    *(lifetimes.curves, lifetimes.probability_plot, lifetimes.shape_densities),
    *(what_if.response, what_if.sequence),
    *(decisions.contrast_bands, decisions.tipping_curves, decisions.borrowing, decisions.weighting),
    *(designs.design_curves, designs.size_curves, looks.boundaries),
)


def _figures_of(study: AnyStudy) -> Sequence[Callable[[Any, Page], Drawn]]:
    return PLANT_FIGURES if isinstance(study, PlantStudy) else FIGURES


@np.errstate(all="ignore")
def drawings(study: AnyStudy, page: Page = PAPER) -> dict[str, Drawing]:
    return {name: drawing for draw in _figures_of(study) for name, drawing in draw(study, page)}


@np.errstate(all="ignore")
def draw_all(study: AnyStudy) -> dict[str, Picture]:
    """Those that have something to show, by name."""
    pictures: dict[str, Picture] = {}
    for draw in _figures_of(study):
        telling = {name: drawing for name, drawing in draw(study, PAPER) if drawing.is_telling}
        is_too_wide = any(drawing.width > PHONE.width for drawing in telling.values())
        narrow = dict(draw(study, PHONE)) if is_too_wide else telling
        pictures |= {name: drawing.picture(narrow[name]) for name, drawing in telling.items()}
    return pictures
