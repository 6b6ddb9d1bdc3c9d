"""The response to the sample mean, and the bounds as data arrive."""

import numpy as np

from luckreport.analysis import what_if
from luckreport.analysis.axes import parameter_ranges, reaching
from luckreport.analysis.study import Case, Study
from luckreport.figures.common import Drawn, gathered, matching, of_row, styles, with_legend
from luckreport.figures.drawing import RULE
from luckreport.figures.scale import Scale
from luckreport.numerics.arrays import array
from luckreport.wording import phrases
from luckreport.wording.rounding import exact


def response(study: Study) -> Drawn:
    blocks, looks = study.get(what_if.response), styles(study)
    # Datasets of one size share their curves, if they have the same priors and sampling.
    alike: dict[tuple[object, ...], list[Case]] = {}
    for case in study.cases:
        sample, priors = study.sample.take(case.row), study.shown_priors_of(case.row)
        if sample.n and priors:
            alike.setdefault((sample.n, sample.timed, case.component, *priors), []).append(case)
    if not alike:
        return
    shown = [((study.sample.n[cases[0].row], cases[0].component), cases) for cases in alike.values()][:3]
    curves = [of_row(study, blocks, cases[0].row, component=component) for (_, component), cases in shown]
    label, ys = phrases.observed_axis(study.scenario), []
    for (_, component), _ in shown:
        comparable = [block for own in curves for block in matching(own, component=component)]
        ys += [Scale.around("Range of y", gathered(comparable, "yn_lower", "yn_upper"))]
        ys += [Scale.around("Δy", [0, *gathered(comparable, "delta_y")])]
    titles = [
        f"{part + ', ' if part else ''}n = {exact(n, 6)}: {what}"
        for (n, part), _ in shown
        for what in ("range of y", "its width")
    ]
    xs = [
        Scale.around(f"{label} that might have been observed", own[0]["sample_mean"], pad=0)
        for own in curves
        for _ in "ab"
    ]
    drawing = with_legend(study, ("Observed", RULE))
    panels = drawing.grid(titles, xs, ys, 2, 96 if len(shown) == 1 else 76)
    for left, right, own, (_, cases) in zip(panels[::2], panels[1::2], curves, shown, strict=True):
        for block in own:
            left.band(block["sample_mean"], block["yn_lower"], block["yn_upper"], looks[block["prior"]])
            right.line(block["sample_mean"], block["delta_y"], looks[block["prior"]], 1.3)
        for case in cases:
            for panel in (left, right):
                panel.vertical(study.fit(study.shown_priors[0], case.component).sample.mean[case.row])
    yield "response", drawing


def sequence(study: Study) -> Drawn:
    if not study.pooled:
        return
    cases, looks, ranges = study.shown_cases, styles(study), study.get(parameter_ranges)
    curves = [
        of_row(study, study.get(what_if.sequence), case.row, component=case.component) for case in cases
    ]
    along = what_if.clock(study)
    timed = along == "tau"
    label = phrases.capital(
        f"{study.family.total_words} so far (τ)" if timed else f"{study.family.n_words} so far"
    )
    xs = [
        Scale(label, 0, own[0][along][-1] or 1.0, whole=study.family.whole_n and not timed) for own in curves
    ]
    ys = []
    for case in cases:
        comparable = [block for own in curves for block in matching(own, component=case.component)]
        later = [
            block[end][len(block[end]) // 3 :] for block in comparable for end in ("hdi_lower", "hdi_upper")
        ]
        values = np.concatenate([gathered(comparable, "mean_lower", "mean_upper"), *later])
        axis = ranges[case.component]
        span = axis if axis.log else reaching(array(axis[:2]), values, study.family.parameter.domain, 0.02)
        ys.append(Scale(phrases.parameter_axis(study.scenario), span.lower, span.upper, axis.log))
    drawing = with_legend(study)
    panels = drawing.grid(
        [phrases.case_name(study, case) for case in cases],
        xs,
        ys if len(set(ys)) > 1 else ys[0],
        height=96 if len(cases) < 4 else 0,
    )
    for panel, own in zip(panels, curves, strict=True):
        for block in own:
            panel.band(block[along], block["hdi_lower"], block["hdi_upper"], looks[block["prior"]], 0, 0.6)
            panel.band(
                block[along], block["mean_lower"], block["mean_upper"], looks[block["prior"]], 0.25, 1.4
            )
    yield "sequence", drawing
