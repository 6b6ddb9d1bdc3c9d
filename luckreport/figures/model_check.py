"""The observed distribution function beside what the model predicts."""

import numpy as np

from luckreport.analysis import checks
from luckreport.analysis.shown import SHOWN_CASES
from luckreport.analysis.study import Study
from luckreport.figures.common import Drawn, gathered, of_row, steps, styles, with_legend
from luckreport.figures.scale import Scale
from luckreport.wording import phrases
from luckreport.wording.styles import INK, Style

_CHANCE_ALPHA = 0.13


def _share_scale(records: list[checks.PredictiveCheck]) -> Scale:
    """Up to the highest share that is drawn, so that a few failures in a large fleet can be seen."""
    top = float(gathered((curve.observed, curve.sample_upper) for curve in records).max())
    top = 1.0 if top > 0.5 else top
    return Scale("Share at or below", -0.02 * top, 1.02 * top)


def observed_and_predicted(study: Study) -> Drawn:
    records, looks = study.get(checks.predictive_check), styles(study)
    own = {check.row: of_row(study, records, check.row) for check in study.get(checks.model_checks)}
    shown = [check for check in study.get(checks.model_checks) if own[check.row]][:SHOWN_CASES]
    if not shown:
        return
    unit = study.scenario.unit if not study.family.discrete else ""
    x = Scale.around(
        "Observed value" + (f" ({unit})" if unit else ""), gathered(curve.x for curve in records), 2000
    )
    ys = [_share_scale(own[check.row]) for check in shown]
    drawn = {curve.keys.prior for check in shown for curve in own[check.row]}
    drawing = with_legend(
        study, ("Observed", Style(INK)), priors=[p for p in study.shown.priors if p in drawn]
    )
    titles = [phrases.row_name(study, check.row) for check in shown]
    panels = drawing.grid(titles, x, ys[0] if len(set(ys)) == 1 else ys, height=84)
    for panel, check in zip(panels, shown, strict=True):
        grid, observed = own[check.row][0].x, own[check.row][0].observed
        stops = np.append(grid[1:], x.upper if study.family.discrete else grid[-1])
        for curve in own[check.row]:
            curves = [curve.lower, curve.upper, curve.sample_lower, curve.sample_upper]
            if study.family.discrete:
                across, lower, upper, least, most = steps(grid, stops, *curves)
            else:
                across, (lower, upper, least, most) = grid, curves
            look = looks[curve.keys.prior]
            panel.area([*across, *across[::-1]], [*least, *most[::-1]], look.colour, _CHANCE_ALPHA)
            panel.band(across, lower, upper, look, alpha=0)
        # Where only some of the steps are plotted, a staircase would lag behind the true curve.
        across, height = steps(grid, stops, observed) if check.every_step_plotted else (grid, observed)
        panel.line([grid[0], *across], [0, *height], Style(INK), 1.3)
    yield "model_check", drawing
