"""The small bars beside each finding: a probability against what is asked of it."""

import math

import numpy as np

from luckreport.analysis import contrasts as contrast_results
from luckreport.analysis import designs as design_results
from luckreport.analysis import verdicts
from luckreport.analysis.study import Study
from luckreport.figures.bars import Bar, Cluster, draw_bars, extent
from luckreport.figures.common import Drawn, figure_name, styles
from luckreport.figures.drawing import MARGIN_NOTE, Drawing, Page
from luckreport.figures.scale import Scale
from luckreport.wording import phrases, rounding
from luckreport.wording.amounts import PERCENT
from luckreport.wording.styles import INK, Style

_MOST_PRIORS = 4
_ALL_PRIORS = Style(INK)


def _gauge(bars: list[Bar], threshold: float | None) -> Drawing:
    """The axis starts at 0.9 or 0.99 if all lies above that, so that the gap to the threshold shows."""
    clusters = [Cluster("", bars, threshold or math.nan)]
    lowest = np.nanmin(extent(clusters))
    start = next(start for start in (0.99, 0.9, 0.0) if lowest > start or not start)
    label = f"Probability; dashed: {rounding.exact(threshold)} needed" if threshold else "Probability"
    margin, drawing = 0.02 * (1 - start), Drawing(MARGIN_NOTE)
    draw_bars(drawing, clusters, Scale(label, start - margin, 1 + margin))
    return drawing


def _question_bars(study: Study, name: str) -> list[Bar]:
    """A bar per prior, if there is one dataset and they are few. Otherwise a bar per dataset."""
    rows = study.get(verdicts.leading_rows)[name]
    if len(study.rows.reported) == 1 and len(priors := study.rows.priors_of(rows[0])) <= _MOST_PRIORS:
        looks, bounds = styles(study), {prior: study.answers[prior, name].take(rows[0]) for prior in priors}
        return [
            Bar(
                study.scenario.label("priors", prior),
                looks[prior],
                thick=(float(own.lower), float(own.upper)),
            )
            for prior, own in bounds.items()
        ]
    answer = study.get(verdicts.overall)[name]
    return [
        Bar(phrases.row_name(study, row), _ALL_PRIORS, thick=(answer.lower[row], answer.upper[row]))
        for row in rows
    ]


def questions(study: Study, _: Page) -> Drawn:
    for name, asked in study.scenario.questions.items():
        if bars := [bar for bar in _question_bars(study, name) if not math.isnan(bar.thick[0])]:
            yield figure_name("verdict", name), _gauge(bars, asked.threshold)


def contrasts(study: Study, _: Page) -> Drawn:
    for name, answer in study.get(contrast_results.answers).items():
        contrast, (lower, upper) = study.scenario.contrasts[name], answer.probability
        if contrast.has_data and not math.isnan(lower):
            bar = Bar("", _ALL_PRIORS, thick=(lower, upper))
            yield figure_name("verdict", name), _gauge([bar], contrast.threshold)


def designs(study: Study, _: Page) -> Drawn:
    """The type I error, the power and the assurance at the largest listed size, against what is asked."""
    for name, evaluation in study.get(design_results.evaluations).items():
        design = study.scenario.designs[name]
        if not (largest := evaluation.largest):
            continue
        clusters = []
        if not math.isnan(risk := largest.risk) and not design.given:
            limit = design.alpha if design.alpha < 1 else math.nan
            clusters.append(Cluster("", [Bar("Type I error", _ALL_PRIORS, thick=(risk, risk))], limit))
        if len(powers := largest.verdicts.met[evaluation.event_true]):
            label = "Conditional power" if design.given else "Power"
            bar = Bar(label, _ALL_PRIORS, thick=(powers.min(), powers.max()))
            clusters.append(Cluster("", [bar], design.power or math.nan))
        if largest.assurance is not None:
            lower, upper = largest.assurance
            clusters.append(Cluster("", [Bar("Assurance", _ALL_PRIORS, thick=(lower, upper))], math.nan))
        if clusters:
            size = phrases.sizes(study.scenario, largest.final.sizes)
            marked = any(not math.isnan(cluster.mark) for cluster in clusters)
            drawing = Drawing(MARGIN_NOTE)
            label = f"With {size}{'; dashed: what is asked' if marked else ''}"
            draw_bars(drawing, clusters, Scale(label, -0.02, 1.02).showing(PERCENT))
            yield figure_name("plan", name), drawing
