"""Figures made of bars: the forest plot, the groups and the split of Δy."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from luckreport.analysis.fit import Fit
from luckreport.analysis.groups import overviews
from luckreport.analysis.study import Study
from luckreport.figures.bars import MOST_BARS, Bar, Cluster, draw_bars, extent, fitting
from luckreport.figures.common import Drawn, figure_name, styles
from luckreport.figures.drawing import Drawing, Page
from luckreport.figures.scale import Scale
from luckreport.inference.conflict import Grade
from luckreport.numerics.arrays import array
from luckreport.wording import phrases
from luckreport.wording.amounts import of_parameter, of_statistic
from luckreport.wording.styles import Style

FOREST_PAGES = ("forest", "forest-2", "forest-3")
CONFLICT_MARKS = {Grade.STRONG: "▲ strong conflict", Grade.PARTIAL: "△ partial conflict"}


def bar_scale(label: str, clusters: list[Cluster]) -> Scale:
    """Logarithmic only where whole intervals differ by orders of magnitude."""
    values, tops = array(extent(clusters)), [bar.thin[1] for cluster in clusters for bar in cluster.bars]
    if Scale.around(label, tops, 100).log and not (values < 0).any():
        return Scale.around(label, values[values > np.nanmin(tops) / 1000], 100)
    return Scale.around(label, values)


def posterior_bar(label: str, style: Style, fit: Fit, row: int) -> Bar:
    union, mean = fit.union.take(row), fit.estimate.take(row)
    remark = CONFLICT_MARKS.get(fit.grade[row], "") if row else ""
    remark = "improper" if np.isnan(union.lower) else remark
    finite = (float(mean.lower), float(mean.upper)) if np.isfinite(mean.lower) else (np.nan, np.nan)
    return Bar(label, style, (float(union.lower), float(union.upper)), finite, remark=remark)


def _parameter_bars(study: Study, drawing: Drawing, clusters: list[Cluster], component: str) -> None:
    label = phrases.parameter_axis(study.scenario) + (f": {component}" if component else "")
    draw_bars(drawing, clusters, bar_scale(label, clusters).showing(study.get(of_parameter)))


def _clusters(study: Study, component: str) -> list[Cluster]:
    looks, fits = styles(study), {prior: study.fit(prior, component) for prior in study.scenario.priors}
    return [
        Cluster(
            phrases.row_name(study, case.row),
            [
                posterior_bar(study.scenario.label("priors", p), looks[p], fits[p], case.row)
                for p in study.rows.priors_of(case.row)
            ],
            next(iter(fits.values())).mle[case.row],
        )
        for case in study.cases
        if case.component == component
    ]


def on_pages(clusters: list[Cluster], scale: Scale, page: Page) -> Iterator[Drawing]:
    """As many drawings as the bars need."""
    while clusters:
        drawing, kept = Drawing(page), fitting(clusters)
        draw_bars(drawing, kept, scale)
        yield drawing
        clusters = clusters[len(kept) :]


def _forest_of_categories(study: Study, page: Page) -> Drawing:
    """Each category needs an axis of its own."""
    first_data = [case for case in study.cases if case.row == study.cases[0].row]
    drawing, shown = Drawing(page), study.shown.foremost(first_data, 6)
    drawing.shows.add("own_axes")
    for case in shown:
        clusters = _clusters(study, case.component)
        kept = fitting(clusters, MOST_BARS // len(shown) - 3)
        _parameter_bars(study, drawing, kept, case.component)
        drawing.record(left_out=len(kept) < len(clusters) or len(shown) < len(first_data))
    return drawing


def forest(study: Study, page: Page) -> Drawn:
    if study.scenario.categories:
        yield FOREST_PAGES[0], _forest_of_categories(study, page)
        return
    clusters = _clusters(study, "")
    scale = bar_scale(phrases.parameter_axis(study.scenario), clusters).showing(study.get(of_parameter))
    drawings = list(islice(on_pages(clusters, scale, page), len(FOREST_PAGES) + 1))
    if len(drawings) > len(FOREST_PAGES) or any(len(cluster.bars) > MOST_BARS for cluster in clusters):
        drawings[: len(FOREST_PAGES)][-1].shows.add("left_out")
    yield from zip(FOREST_PAGES, drawings, strict=False)


def groups(study: Study, page: Page) -> Drawn:
    looks = styles(study)
    for name, overview in study.get(overviews).items():
        drawing, bars = Drawing(page), []
        for row in overview.shown:
            prior = study.rows.priors_of(row)[0]
            fit = study.fit(prior, overview.component)
            bars.append(posterior_bar(study.rows.group[row], looks[prior], fit, row))
        _parameter_bars(
            study, drawing, [Cluster("", bars, fit.mle[study.rows.pooled[name]])], overview.component
        )
        yield figure_name("groups", name), drawing


def imprecision(study: Study, page: Page) -> Drawn:
    clusters, looks, widened = [], styles(study), False
    for case in study.cases if study.rows.pooled else []:
        bars = []
        for prior in study.rows.priors_of(case.row):
            fit = study.fit(prior, case.component)
            if not fit.plane:
                continue
            total, term = fit.plane.delta_y[case.row], fit.plane.conflict_term[case.row]
            widened |= term > 0 and fit.grade[case.row] in CONFLICT_MARKS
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
        drawing, kept = Drawing(page), fitting(clusters)
        drawing.is_telling = (
            bool(widened) and study.family.y_is_readable and sum(len(cluster.bars) for cluster in kept) > 1
        )
        drawing.record(left_out=len(kept) < len(clusters))
        label = f"Δy: width of the posterior range of y. {phrases.y_axis(study.scenario)}"
        scale = Scale(label, 0, 1.04 * (float(np.nanmax(extent(kept))) or 1.0))
        draw_bars(drawing, kept, scale.showing(of_statistic(study)))
        yield "imprecision", drawing
