"""The observed distribution function beside what the model predicts."""

import numpy as np

from luckreport.analysis import checks
from luckreport.analysis.study import Study
from luckreport.figures.common import Drawn, by_view, gathered, steps, styles, views
from luckreport.figures.drawing import Page
from luckreport.figures.scale import Scale
from luckreport.wording import phrases
from luckreport.wording.styles import INK, Style

_CHANCE_ALPHA = 0.13


def _share_scale(records: list[checks.PredictiveCheck]) -> Scale:
    """Up to the highest share that is drawn, so that a few failures in a large fleet can be seen."""
    top = float(gathered((curve.observed, curve.sample_upper) for curve in records).max())
    top = 1.0 if top > 0.5 else top
    return Scale("Share at or below", -0.02 * top, 1.02 * top)


def observed_and_predicted(study: Study, page: Page) -> Drawn:
    records, looks = by_view(study, study.get(checks.predictive_check)), styles(study)
    if not records:
        return
    by_row = {check.row: check for check in study.get(checks.model_checks)}
    shown = views(study, list(dict.fromkeys(case for case, _ in records)), records)
    label = phrases.axis("observed value", "" if study.family.discrete else study.family.unit.plural)
    x = Scale.around(label, gathered(curve.x for curve in records.values()), 2000)
    drawing = shown.drawing(study, page, ("Observed", Style(INK)))
    panels = drawing.grid(shown.titles, x, _share_scale(list(records.values())), shown.columns, 76)
    for panel, (case, priors, _) in zip(panels, shown.panels, strict=True):
        own, check = [records[case, prior] for prior in priors], by_row[case.row]
        grid, observed = own[0].x, own[0].observed
        stops = np.append(grid[1:], x.upper if study.family.discrete else grid[-1])
        for curve in own:
            curves = [curve.lower, curve.upper, curve.sample_lower, curve.sample_upper]
            if study.family.discrete:
                across, lower, upper, least, most = steps(grid, stops, *curves)
            else:
                across, (lower, upper, least, most) = grid, curves
            look = looks[curve.keys.prior]
            panel.between(across, least, most, look.colour, _CHANCE_ALPHA)
            panel.band(across, lower, upper, look, alpha=0)
        # Where only some of the steps are plotted, a staircase would lag behind the true curve.
        across, height = steps(grid, stops, observed) if check.every_step_plotted else (grid, observed)
        panel.line([grid[0], *across], [0, *height], Style(INK), 1.3)
    yield "model_check", drawing
