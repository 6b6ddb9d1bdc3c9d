"""Densities, bands of distribution functions, and predictions."""

import numpy as np

from luckreport.analysis import distributions, predictions
from luckreport.analysis.axes import parameter_ranges
from luckreport.analysis.shown import SHOWN_CASES, Case
from luckreport.analysis.study import Study
from luckreport.figures.common import (
    Drawn,
    figure_name,
    gathered,
    of_row,
    small_multiples,
    steps,
    styles,
    with_legend,
)
from luckreport.figures.drawing import Drawing
from luckreport.figures.scale import Scale
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.wording import phrases
from luckreport.wording.styles import GREY, INK, Style


def _parameter_scales(study: Study, components: list[str]) -> list[Scale]:
    label, ranges = phrases.parameter_axis(study.scenario), study.get(parameter_ranges)
    return [Scale(label, *ranges[component]) for component in components]


def densities(study: Study) -> Drawn:
    looks, (pairs, titles, columns) = styles(study), small_multiples(study)
    drawing, legend = Drawing(), {"Prior": Style(INK, (2, 1.5))}
    drawing.legend(
        legend
        | ({"Posterior": Style(INK), "Likelihood (shaded)": Style("#a9b0b8")} if study.rows.pooled else {})
    )
    scales = _parameter_scales(study, [case.component for case, _ in pairs])
    panels = drawing.grid(
        titles, scales, Scale("Density", 0, 1, bare=True), columns, 60 if len(pairs) > 1 else 90
    )
    for panel, (case, prior) in zip(panels, pairs, strict=True):
        own = of_row(study, study.get(distributions.density), case.row, case.component)
        curves = next((curves for curves in own if curves.keys.prior == prior), None)
        if curves is None:
            panel.note("improper")
            continue
        curves = curves.per_log_x() if panel.x.log else curves
        x, colour = curves.x, looks[prior].colour
        # A density that is infinite at an edge must not flatten the rest.
        heights = np.nan_to_num([curves.posterior_lower, curves.posterior_upper, curves.likelihood])
        inner = np.abs(panel.x.share(x) - 0.5) < 0.485
        top = 1.08 * min(heights.max(initial=0), 3 * heights[:, inner].max(initial=0) or np.inf) or 1.0
        panel.set_scales(panel.x, Scale("Density", 0, top, bare=True))
        if len(x):
            panel.area([x[0], *x, x[-1]], [0, *np.nan_to_num(curves.likelihood), 0], GREY, 0.25)
        panel.band(x, curves.prior_lower, curves.prior_upper, Style(colour, (2, 1.5)), 0, 0.9)
        if case.has_data:
            panel.band(x, curves.posterior_lower, curves.posterior_upper, Style(colour), 0, 1.2)
    yield "densities", drawing


def bands(study: Study) -> Drawn:
    before = [Case(BEFORE_DATA, "", "")] if study.rows.pooled and not study.scenario.categories else []
    cases, looks, priors = [*before, *study.shown.cases][:SHOWN_CASES], styles(study), study.shown.priors
    step = 0.07 if len(priors) < 5 else 0.05
    drawing = with_legend(study)
    y = Scale("Probability", -step * (len(priors) + 1), 1.02, tick_range=(0, 1))
    scales = _parameter_scales(study, [case.component for case in cases])
    for panel, case in zip(
        drawing.grid([phrases.case_name(study, c) for c in cases], scales, y), cases, strict=True
    ):
        for curve in of_row(study, study.get(distributions.cdf), case.row, case.component):
            prior = curve.keys.prior
            panel.band(curve.x, curve.lower, curve.upper, looks[prior])
            union = study.fit(prior, case.component).union.take(case.row)
            panel.line([union.lower, union.upper], [-step * (priors.index(prior) + 1)] * 2, looks[prior], 2.2)
    yield "cdf", drawing


def predictive(study: Study) -> Drawn:
    records, looks, discrete = study.get(predictions.predictive), styles(study), study.family.discrete
    for name in dict.fromkeys(curve.question for curve in records):
        own, asked = (
            [curve for curve in records if curve.question == name],
            study.scenario.questions.get(name),
        )
        rows = sorted({curve.keys.row(study.rows) for curve in own})
        size = asked.size or 1.0 if asked else study.get(predictions.typical).size
        x = Scale(phrases.future_axis(study.scenario, size), own[0].from_[0], own[0].to[-1], whole=discrete)
        after = [curve for curve in own if curve.stage == "posterior"] or own
        top = min(
            gathered((curve.mass_lower, curve.mass_upper) for curve in own).max(),
            2 * gathered((curve.mass_lower, curve.mass_upper) for curve in after).max(),
        )
        single = discrete and own[0].to[0] - own[0].from_[0] == 1
        y = Scale("Probability" if single else "Density", 0, 1.06 * top or 1.0, bare=not single)
        drawing = with_legend(study)
        for panel, row in zip(
            drawing.grid([phrases.row_name(study, row) for row in rows], x, y, height=72), rows, strict=True
        ):
            if asked:
                first, last = asked.event.counts()
                panel.shade(*((first - 0.5, last + 0.5) if discrete else asked.event.ends))
            for curve in of_row(study, own, row):
                masses = curve.mass_lower, curve.mass_upper
                curves = (
                    steps(curve.from_, curve.to, *masses)
                    if discrete
                    else [(curve.from_ + curve.to) / 2, *masses]
                )
                panel.band(curves[0], curves[1], curves[2], looks[curve.keys.prior], 0)
        yield figure_name("question", name) if name else "predictive", drawing
