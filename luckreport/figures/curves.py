"""Densities, bands of distribution functions, and predictions."""

import numpy as np

from luckreport.analysis import distributions, predictions
from luckreport.analysis.distributions import Densities
from luckreport.analysis.shown import Case
from luckreport.analysis.study import Study
from luckreport.figures.common import (
    Drawn,
    by_view,
    figure_name,
    gathered,
    has_set,
    parameter_scale,
    steps,
    styles,
    views,
)
from luckreport.figures.drawing import Page
from luckreport.figures.scale import CHANCE, Scale
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.wording import phrases
from luckreport.wording.styles import GREY, INK, Style

_PRIOR_DASHES = (2, 1.5)


def _heights(curves: Densities) -> np.ndarray:
    """The two posteriors and the likelihood, then the two priors."""
    after = [curves.posterior_left, curves.posterior_right, curves.likelihood]
    return np.nan_to_num([*after, curves.prior_left, curves.prior_right])


def _top(curves: Densities, x: Scale) -> float:
    """The tallest posterior or likelihood. One that is infinite at an edge must not flatten the rest."""
    heights, inner = _heights(curves)[:3], np.abs(x.share(curves.x) - 0.5) < 0.485
    return float(min(heights.max(initial=0), 3 * heights[:, inner].max(initial=0) or np.inf))


def densities(study: Study, page: Page) -> Drawn:
    records, looks = by_view(study, study.get(distributions.density)), styles(study)
    if not records:
        return
    shown = views(study, study.shown.cases, records, most_together=0)
    xs = [parameter_scale(study, view.case.component) for view in shown.panels]
    drawn = [records[case, prior] for case, (prior,), _ in shown.panels]
    drawn = [curves.per_log_x() if x.log else curves for curves, x in zip(drawn, xs, strict=True)]
    peaks: dict[str, list[float]] = {}  # by component, since only panels of the same one are compared
    for curves, scale in zip(drawn, xs, strict=True):
        peaks.setdefault(curves.keys.component, []).append(_top(curves, scale))
    # A spike in one panel is cut off, or it would flatten all the others.
    tops = {part: min(max(own), 3 * min(own) or np.inf) for part, own in peaks.items()}
    ys = [Scale("Density", 0, 1.08 * tops[curves.keys.component] or 1.0, bare=True) for curves in drawn]
    legend = [("Prior", Style(INK, _PRIOR_DASHES))]
    if study.rows.pooled:
        legend += [("Posterior", Style(INK)), ("Likelihood (shaded)", Style("#a9b0b8"))]
    drawing = shown.drawing(study, page, *legend)
    drawing.record(update=study.rows.pooled)
    drawing.record(set=has_set(study))
    drawing.record(shared=len(drawn) > 1 == len(tops))
    panels = drawing.grid(shown.titles, xs, ys, shown.columns, 58)
    for panel, view, curves in zip(panels, shown.panels, drawn, strict=True):
        x, colour = curves.x, looks[curves.keys.prior].colour
        if len(x):
            panel.area([x[0], *x, x[-1]], [0, *np.nan_to_num(curves.likelihood), 0], GREY, 0.25)
        panel.band(x, curves.prior_left, curves.prior_right, Style(colour, _PRIOR_DASHES), 0, 0.9)
        if view.case.has_data:
            panel.band(x, curves.posterior_left, curves.posterior_right, Style(colour), 0, 1.2)
        has_curves = (np.nan_to_num([curves.prior_left, curves.prior_right]) > 0).any(axis=1).all()
        drawing.record(undrawn=not has_curves)
        drawing.record(cut=_heights(curves).max(initial=0) > panel.y.upper)
    yield "densities", drawing


def bands(study: Study, page: Page) -> Drawn:
    records, looks = by_view(study, study.get(distributions.cdf)), styles(study)
    before = [Case(BEFORE_DATA, "", "")] if study.rows.pooled and not study.scenario.categories else []
    shown = views(study, [*before, *study.shown.cases], records)
    if not shown.panels:
        return
    drawing = shown.drawing(study, page)
    # A question gives the probabilities that matter, and a single prior's density says the rest.
    drawing.is_telling = has_set(study) and not (study.scenario.questions or study.scenario.contrasts)
    xs = [parameter_scale(study, view.case.component) for view in shown.panels]
    for panel, view in zip(
        drawing.grid(shown.titles, xs, CHANCE, shown.columns, 66), shown.panels, strict=True
    ):
        for prior in view.priors:
            curve = records[view.case, prior]
            panel.band(curve.x, curve.lower, curve.upper, looks[prior])
    yield "cdf", drawing


def predictive(study: Study, page: Page) -> Drawn:
    every, looks, discrete = study.get(predictions.predictive), styles(study), study.family.discrete
    for name in dict.fromkeys(curve.question for curve in every):
        own, asked = [curve for curve in every if curve.question == name], study.scenario.questions.get(name)
        records = by_view(study, own)
        rows = study.rows.reported
        shown = views(study, [Case(row, study.rows.dataset[row], "") for row in rows], records)
        if not shown.panels:
            continue
        drawn = [records[view.case, prior] for view in shown.panels for prior in view.priors]
        size = asked.size or 1.0 if asked else study.get(predictions.typical).size
        x = Scale(phrases.future_axis(study.scenario, size), own[0].from_[0], own[0].to[-1], whole=discrete)
        top = gathered((curve.mass_at_lower, curve.mass_at_upper) for curve in drawn).max()
        single = discrete and own[0].to[0] - own[0].from_[0] == 1
        y = Scale("Probability" if single else "Density", 0, 1.06 * top or 1.0, bare=not single)
        drawing = shown.drawing(study, page)
        drawing.is_telling = asked is not None
        drawing.record(set=has_set(study))
        for panel, view in zip(
            drawing.grid(shown.titles, x, y, shown.columns, 62), shown.panels, strict=True
        ):
            if asked:
                first, last = asked.event.counts()
                panel.shade(*((first - 0.5, last + 0.5) if discrete else asked.event.ends))
            for curve in (records[view.case, prior] for prior in view.priors):
                masses = [curve.mass_at_lower, curve.mass_at_upper]
                middles = (curve.from_ + curve.to) / 2
                across, lower, upper = (
                    steps(curve.from_, curve.to, *masses) if discrete else [middles, *masses]
                )
                panel.band(across, lower, upper, looks[curve.keys.prior], 0)
        yield figure_name("question", name) if name else "predictive", drawing
