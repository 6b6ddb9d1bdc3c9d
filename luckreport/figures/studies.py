"""The forest plot of the studies in a meta-analysis, with the prior that they give."""

import numpy as np

from luckreport.analysis import earlier_studies
from luckreport.analysis.earlier_studies import StudyRows
from luckreport.analysis.fit import Fit, Interval
from luckreport.analysis.study import Study
from luckreport.figures.bars import Bar, Cluster, draw_bars
from luckreport.figures.common import Drawn, figure_name, styles
from luckreport.figures.drawing import Drawing, Page
from luckreport.figures.ranges import bar_scale
from luckreport.numerics.arrays import thinned
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.wording import phrases
from luckreport.wording.amounts import of_parameter
from luckreport.wording.styles import INK, Style

_MOST_STUDIES = 30


def _study_bars(rows: StudyRows) -> list[Bar]:
    """In their own order. Of too many, some that are evenly spread from the lowest to the highest."""
    shown = np.arange(len(rows.study))
    if len(shown) > _MOST_STUDIES:
        shown = np.argsort(rows.mle, kind="stable")[thinned(len(shown), _MOST_STUDIES)]
    estimates = np.where(np.isfinite(rows.mle), rows.mle, np.nan)
    return [
        Bar(
            rows.study[i],
            Style(INK, marker="s"),
            (rows.lower[i], rows.upper[i]),
            (estimates[i], estimates[i]),
        )
        for i in shown
    ]


def _prior_bar(label: str, style: Style, fit: Fit) -> Bar:
    """With its median, since its mean is often infinite."""
    interval = fit.intervals[Interval.CENTRAL][0].take(BEFORE_DATA)
    median = fit.estimates["median"].take(BEFORE_DATA)
    return Bar(
        label,
        style,
        (float(interval.lower), float(interval.upper)),
        (float(median.lower), float(median.upper)),
    )


def forest_of_studies(study: Study, page: Page) -> Drawn:
    shown, looks = study.get(earlier_studies.distinct)[: earlier_studies.MOST_SHOWN], styles(study)
    for rows in (rows for rows in study.get(earlier_studies.studies) if rows.prior in shown):
        fit, style, drawing = study.fit(rows.prior), looks[rows.prior], Drawing(page)
        priors = [_prior_bar("From the studies", style, fit.borrowed or fit)]
        clusters = [Cluster("Earlier studies", _study_bars(rows)), Cluster("Prior for a new study", priors)]
        # A vague part is meant to be far wider than the studies, and must not squeeze them.
        scale = bar_scale(phrases.parameter_axis(study.scenario), clusters).showing(study.get(of_parameter))
        if fit.borrowed:
            priors.append(_prior_bar("With the vague part", style, fit))
        draw_bars(drawing, clusters, scale)
        drawing.record(thinned=len(rows.study) > _MOST_STUDIES)
        yield figure_name("studies", rows.prior), drawing
