"""From a study to SVG. The only user of matplotlib."""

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


@np.errstate(all="ignore")
def drawings(study: AnyStudy, page: Page = PAPER) -> dict[str, Drawing]:
    if isinstance(study, PlantStudy):
        return {name: drawing for draw in PLANT_FIGURES for name, drawing in draw(study, page)}
    return {name: drawing for draw in FIGURES for name, drawing in draw(study, page)}


@np.errstate(all="ignore")
def draw_all(study: AnyStudy) -> dict[str, Picture]:
    """Those that have something to show, by name."""
    narrow = drawings(study, PHONE)
    return {name: wide.picture(narrow[name]) for name, wide in drawings(study).items() if wide.is_telling}
