"""Figures made of bars: the forest plot, the groups, the split of Δy and the probabilities."""

from collections.abc import Iterator

import numpy as np

from luckreport.analysis.fit import Fit
from luckreport.analysis.groups import overviews
from luckreport.analysis.study import Study
from luckreport.figures.bars import MOST_BARS, Bar, Cluster, draw_bars, extent, fitting
from luckreport.figures.common import Drawn, figure_name, styles
from luckreport.figures.drawing import Drawing
from luckreport.figures.scale import Scale
from luckreport.inference.conflict import Grade
from luckreport.numerics.arrays import array
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.wording import phrases
from luckreport.wording.styles import Style

FOREST_PAGES = ("forest", "forest-2", "forest-3")
_CONFLICT_MARKS = {Grade.STRONG: "▲ strong conflict", Grade.PARTIAL: "△ partial conflict"}


def _scale(label: str, clusters: list[Cluster]) -> Scale:
    """Logarithmic only where whole intervals differ by orders of magnitude."""
    values, tops = array(extent(clusters)), [bar.thin[1] for cluster in clusters for bar in cluster.bars]
    if Scale.around(label, tops, 100).log and not (values < 0).any():
        return Scale.around(label, values[values > np.nanmin(tops) / 1000], 100)
    return Scale.around(label, values)


def posterior_bar(label: str, style: Style, fit: Fit, row: int) -> Bar:
    union, mean = fit.union.take(row), fit.estimates["mean"].take(row)
    remark = _CONFLICT_MARKS.get(fit.grade[row], "") if row else ""
    remark = "improper" if np.isnan(union.lower) else remark
    finite = (float(mean.lower), float(mean.upper)) if np.isfinite(mean.lower) else (np.nan, np.nan)
    return Bar(label, style, (float(union.lower), float(union.upper)), finite, remark=remark)


def _parameter_bars(study: Study, drawing: Drawing, clusters: list[Cluster], component: str) -> None:
    label = phrases.parameter_axis(study.scenario) + (f": {component}" if component else "")
    draw_bars(drawing, clusters, _scale(label, clusters))


def _clusters(study: Study, component: str) -> list[Cluster]:
    looks, fits = styles(study), {prior: study.fit(prior, component) for prior in study.scenario.priors}
    return [
        Cluster(
            phrases.case_name(study, case),
            [
                posterior_bar(study.scenario.label("priors", p), looks[p], fits[p], case.row)
                for p in study.rows.priors_of(case.row)
            ],
            next(iter(fits.values())).mle[case.row],
        )
        for case in study.cases
        if case.component == component
    ]


def _pages(clusters: list[Cluster], axis: str) -> Iterator[Drawing]:
    scale = _scale(axis, clusters)
    while clusters:
        drawing, kept = Drawing(), fitting(clusters)
        draw_bars(drawing, kept, scale)
        yield drawing
        clusters = clusters[len(kept) :]


def forest(study: Study) -> Drawn:
    if study.scenario.categories:  # each category needs an axis of its own
        drawing, components = Drawing(), study.components[:6]
        for component in components:
            _parameter_bars(
                study,
                drawing,
                fitting(_clusters(study, component), MOST_BARS // len(components) - 3),
                component,
            )
        yield FOREST_PAGES[0], drawing
    else:
        yield from zip(
            FOREST_PAGES, _pages(_clusters(study, ""), phrases.parameter_axis(study.scenario)), strict=False
        )


def groups(study: Study) -> Drawn:
    looks = styles(study)
    for name, overview in study.get(overviews).items():
        drawing, bars = Drawing(), []
        for row in overview.shown:
            prior = study.rows.priors_of(row)[0]
            fit = study.fit(prior, overview.component)
            bars.append(posterior_bar(study.rows.group[row], looks[prior], fit, row))
        _parameter_bars(
            study, drawing, [Cluster("", bars, fit.mle[study.rows.pooled[name]])], overview.component
        )
        yield figure_name("groups", name), drawing


def imprecision(study: Study) -> Drawn:
    clusters, looks = [], styles(study)
    for case in study.cases if study.rows.pooled else []:
        bars = []
        for prior in study.rows.priors_of(case.row):
            fit = study.fit(prior, case.component)
            if not fit.plane:
                continue
            total, term = fit.plane.delta_y[case.row], fit.plane.conflict_term[case.row]
            if not fit.prior.is_single and np.isfinite(total):
                label, inherited = study.scenario.label("priors", prior), total - np.nan_to_num(term)
                split = Bar(
                    label,
                    looks[prior],
                    thick=(inherited, total) if term > 0 else (np.nan, np.nan),
                    pale=(0, inherited),
                )
                bars.append(
                    Bar(label, looks[prior], thin=(0, total), remark="not split") if np.isnan(term) else split
                )
        if bars:
            clusters.append(Cluster(phrases.case_name(study, case), bars))
    if clusters:
        drawing, clusters = Drawing(), fitting(clusters)
        label = f"Δy: width of the posterior range. {phrases.y_axis(study.scenario)}"
        draw_bars(drawing, clusters, Scale(label, 0, 1.04 * (float(np.nanmax(extent(clusters))) or 1.0)))
        yield "imprecision", drawing


def probabilities(study: Study) -> Drawn:
    looks, scenario = styles(study), study.scenario
    for name, asked in scenario.questions.items():
        if asked.size is None and asked.threshold is None:  # the others have figures that say more
            clusters = []
            for row in (BEFORE_DATA, *study.rows.leading):
                bounds = {prior: study.answers[prior, name].take(row) for prior in study.rows.priors_of(row)}
                bars = [
                    Bar(scenario.label("priors", p), looks[p], thick=(float(b.lower), float(b.upper)))
                    for p, b in bounds.items()
                ]
                clusters.append(Cluster(phrases.row_name(study, row), bars))
            drawing = Drawing()
            draw_bars(drawing, fitting(clusters), Scale("Lower to upper probability", -0.01, 1.01))
            yield figure_name("question", name), drawing


@np.errstate(all="ignore")
def side_by_side(clusters: list[Cluster], axis: str) -> list[bytes]:
    """Bars from several scenarios on one axis, as one SVG per page."""
    return [drawing.svg() for drawing in _pages(clusters, axis)]
