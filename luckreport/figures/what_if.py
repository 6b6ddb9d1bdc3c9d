"""The response to the sample mean, and the bounds as data arrive."""

from luckreport.analysis import what_if
from luckreport.analysis.axes import parameter_ranges, reaching
from luckreport.analysis.study import Study
from luckreport.analysis.what_if import Course
from luckreport.figures.common import Drawn, by_view, gathered, styles, views
from luckreport.figures.drawing import Page
from luckreport.figures.panel import RULE
from luckreport.figures.scale import Scale
from luckreport.numerics.arrays import array
from luckreport.wording import phrases
from luckreport.wording.amounts import of_parameter, of_statistic


def response(study: Study, page: Page) -> Drawn:
    """Panels of the posterior range of y, then as many of its width."""
    records, looks = by_view(study, study.get(what_if.response)), styles(study)
    shown = views(study, study.shown.cases, records, most_panels=4)
    if not shown.panels:
        return
    label, amounts = f"{phrases.observed_axis(study.scenario)} that might have been seen", of_statistic(study)
    xs, ranges, widths = [], [], []
    for view in shown.panels:
        comparable = [curve for curve in records.values() if curve.keys.component == view.case.component]
        xs.append(Scale.around(label, gathered(c.sample_mean for c in comparable), pad=0).showing(amounts))
        ends = gathered((curve.yn_lower, curve.yn_upper) for curve in comparable)
        ranges.append(Scale.around("Range of y", ends).showing(amounts))
        widths.append(
            Scale.around("Width Δy", [0, *gathered(c.delta_y for c in comparable)]).showing(amounts)
        )
    drawing, count = shown.drawing(study, page, ("Observed", RULE)), len(shown.panels)
    # Where no set has a range of strengths, every line of widths is flat.
    strengths = (
        study.fit(prior, view.case.component).prior.n0 for view in shown.panels for prior in view.priors
    )
    drawing.is_telling = study.family.y_is_readable and any(n0.lower < n0.upper for n0 in strengths)
    drawing.record(counts=study.family.discrete)
    if count == 1:
        panels = drawing.grid(shown.titles * 2, xs * 2, ranges + widths, height=72)
    else:
        panels = [
            panel
            for ys in (ranges, widths)
            for panel in drawing.grid(shown.titles, xs, ys, shown.columns, 58)
        ]
    for of_range, of_width, (case, priors, _) in zip(
        panels[:count], panels[count:], shown.panels, strict=True
    ):
        for prior in priors:
            curve = records[case, prior]
            of_range.band(curve.sample_mean, curve.yn_lower, curve.yn_upper, looks[prior])
            of_width.line(curve.sample_mean, curve.delta_y, looks[prior], 1.3)
        for panel in (of_range, of_width):
            panel.vertical(study.fit(priors[0], case.component).sample.mean[case.row])
    yield "response", drawing


def _parameter_scale(study: Study, component: str, courses: list[Course]) -> Scale:
    """The usual range, widened towards the estimates and the later intervals."""
    axis = study.get(parameter_ranges)[component]
    comparable = [course for course in courses if course.keys.component == component]
    later = [end[len(end) // 3 :] for curve in comparable for end in (curve.hdi_lower, curve.hdi_upper)]
    values = gathered([*((curve.mean_lower, curve.mean_upper) for curve in comparable), *later])
    ends = array([axis.lower, axis.upper])
    lower, upper = ends if axis.log else reaching(ends, values, study.family.parameter.domain, 0.02)
    return Scale(
        phrases.axis("estimate", study.get(of_parameter).unit.plural), lower, upper, axis.log
    ).showing(study.get(of_parameter))


def sequence(study: Study, page: Page) -> Drawn:
    records, looks = by_view(study, study.get(what_if.sequence)), styles(study)
    shown = views(study, study.shown.cases, records, most_panels=8)
    if not shown.panels:
        return
    family, timed, courses = study.family, what_if.runs_by_time(study), list(records.values())
    label = phrases.capital(f"{family.total_words if timed else family.n_words} so far")
    reach = gathered(course.progress(timed) for course in courses).max()
    x = Scale(label, 0, reach or 1.0, whole=family.whole_n and not timed)
    ys = [_parameter_scale(study, view.case.component, courses) for view in shown.panels]
    drawing = shown.drawing(study, page)
    # A summary has no order of its own, and grows at its observed mean.
    in_order = [study.scenario.datasets[view.case.dataset].in_order for view in shown.panels]
    drawing.is_telling = any(in_order) and not study.rows.groups and (family.y_is_readable or not timed)
    drawing.record(summary=not all(in_order))
    panels = drawing.grid(shown.titles, x, ys, shown.columns, 72)
    for panel, (case, priors, _) in zip(panels, shown.panels, strict=True):
        for prior in priors:
            curve = records[case, prior]
            panel.band(curve.progress(timed), curve.hdi_lower, curve.hdi_upper, looks[prior], 0, 0.6)
            panel.band(curve.progress(timed), curve.mean_lower, curve.mean_upper, looks[prior], 0.25, 1.4)
    yield "sequence", drawing
