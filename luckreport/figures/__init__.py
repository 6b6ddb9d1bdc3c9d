"""From a study to SVG. The only user of matplotlib."""

import numpy as np

from luckreport.analysis.study import Study
from luckreport.figures import curves, decisions, designs, model_check, ranges, sets, what_if
from luckreport.figures.drawing import Drawing

FIGURES = (
    *(ranges.forest, ranges.groups, ranges.imprecision, ranges.probabilities),
    *(sets.plane, sets.simplex),
    *(curves.densities, curves.bands, curves.predictive, model_check.observed_and_predicted),
    *(what_if.response, what_if.sequence),
    *(decisions.contrast_bands, decisions.tipping_curves, decisions.borrowing, designs.design_curves),
)


@np.errstate(all="ignore")
def drawings(study: Study) -> dict[str, Drawing]:
    return {name: drawing for draw in FIGURES for name, drawing in draw(study)}


@np.errstate(all="ignore")
def draw_all(study: Study) -> dict[str, bytes]:
    """As SVG, by name."""
    return {name: drawing.svg() for name, drawing in drawings(study).items()}
