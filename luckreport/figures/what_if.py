"""The response to the sample mean, and the bounds as data arrive."""

import numpy as np

from luckreport.analysis import what_if
from luckreport.analysis.axes import parameter_ranges, reaching
from luckreport.analysis.shown import Case
from luckreport.analysis.study import Study
from luckreport.figures.common import Drawn, gathered, of_row, styles, with_legend
from luckreport.figures.panel import RULE
from luckreport.figures.scale import Scale
from luckreport.numerics.arrays import array
from luckreport.wording import phrases
from luckreport.wording.rounding import exact


def response(study: Study) -> Drawn:
    records, looks = study.get(what_if.response), styles(study)
    # Datasets of one size share their curves, if they have the same priors and sampling.
    alike: dict[tuple[object, ...], list[Case]] = {}
    for case in study.cases:
        sample, priors = study.rows.sample.take(case.row), study.shown.priors_of(case.row)
        if sample.n and of_row(study, records, case.row, case.component):
            alike.setdefault((sample.n, sample.timed, case.component, *priors), []).append(case)
    if not alike:
        return
    shown = [((study.rows.sample.n[cases[0].row], cases[0].component), cases) for cases in alike.values()][:3]
    curves = [of_row(study, records, cases[0].row, component) for (_, component), cases in shown]
    label, ys = phrases.observed_axis(study.scenario), []
    for (_, component), _ in shown:
        comparable = [curve for own in curves for curve in own if curve.keys.component == component]
        ys += [Scale.around("Range of y", gathered((curve.yn_lower, curve.yn_upper) for curve in comparable))]
        ys += [Scale.around("Δy", [0, *gathered(curve.delta_y for curve in comparable)])]
    titles = [
        f"{part + ', ' if part else ''}n = {exact(n, 6)}: {what}"
        for (n, part), _ in shown
        for what in ("range of y", "its width")
    ]
    xs = [
        Scale.around(f"{label} that might have been observed", own[0].sample_mean, pad=0)
        for own in curves
        for _ in "ab"
    ]
    drawing = with_legend(study, ("Observed", RULE))
    panels = drawing.grid(titles, xs, ys, 2, 96 if len(shown) == 1 else 76)
    for left, right, own, (_, cases) in zip(panels[::2], panels[1::2], curves, shown, strict=True):
        for curve in own:
            left.band(curve.sample_mean, curve.yn_lower, curve.yn_upper, looks[curve.keys.prior])
            right.line(curve.sample_mean, curve.delta_y, looks[curve.keys.prior], 1.3)
        for case in cases:
            for panel in (left, right):
                panel.vertical(study.fit(study.shown.priors[0], case.component).sample.mean[case.row])
    yield "response", drawing


def sequence(study: Study) -> Drawn:
    looks, ranges, courses = styles(study), study.get(parameter_ranges), study.get(what_if.sequence)
    by_case = {case: of_row(study, courses, case.row, case.component) for case in study.shown.cases}
    cases = [case for case, own in by_case.items() if own]
    curves = [by_case[case] for case in cases]
    if not cases:
        return
    timed = what_if.runs_by_time(study)
    label = phrases.capital(
        f"{study.family.total_words} so far (τ)" if timed else f"{study.family.n_words} so far"
    )
    xs = [
        Scale(label, 0, own[0].progress(timed)[-1] or 1.0, whole=study.family.whole_n and not timed)
        for own in curves
    ]
    ys = []
    for case in cases:
        comparable = [curve for own in curves for curve in own if curve.keys.component == case.component]
        later = [end[len(end) // 3 :] for curve in comparable for end in (curve.hdi_lower, curve.hdi_upper)]
        values = np.concatenate(
            [gathered((curve.mean_lower, curve.mean_upper) for curve in comparable), *later]
        )
        axis = ranges[case.component]
        span = (
            axis
            if axis.log
            else reaching(array([axis.lower, axis.upper]), values, study.family.parameter.domain, 0.02)
        )
        ys.append(Scale(phrases.parameter_axis(study.scenario), span.lower, span.upper, axis.log))
    drawing = with_legend(study)
    panels = drawing.grid(
        [phrases.case_name(study, case) for case in cases],
        xs,
        ys if len(set(ys)) > 1 else ys[0],
        height=96 if len(cases) < 4 else 0,
    )
    for panel, own in zip(panels, curves, strict=True):
        for curve in own:
            panel.band(
                curve.progress(timed), curve.hdi_lower, curve.hdi_upper, looks[curve.keys.prior], 0, 0.6
            )
            panel.band(
                curve.progress(timed), curve.mean_lower, curve.mean_upper, looks[curve.keys.prior], 0.25, 1.4
            )
    yield "sequence", drawing
