"""From a study to SVG. The only user of matplotlib."""

import numpy as np

from luckreport.analysis.study import Study
from luckreport.figures import curves, decisions, designs, model_check, ranges, sets, what_if

FIGURES = (
    *(ranges.forest, ranges.groups, ranges.imprecision, ranges.probabilities),
    *(sets.plane, sets.simplex),
    *(curves.densities, curves.bands, curves.predictive, model_check.observed_and_predicted),
    *(what_if.response, what_if.sequence),
    *(decisions.contrast_bands, decisions.tipping_curves, decisions.borrowing, designs.design_curves),
)


def draw_all(study: Study) -> dict[str, bytes]:
    with np.errstate(all="ignore"):
        return {name: drawing.svg() for draw in FIGURES for name, drawing in draw(study)}
