"""The reliability curve, the Weibull probability plot and the posterior of the shape."""

import math
from dataclasses import dataclass

import numpy as np

from luckreport.analysis import checks, reliability, shapes
from luckreport.analysis.study import Study
from luckreport.figures.common import Drawn, by_view, gathered, has_set, steps, styles, views
from luckreport.figures.drawing import Drawing, Page
from luckreport.figures.scale import Scale
from luckreport.inference.checks.misfit import LEVEL
from luckreport.numerics.arrays import Array, array
from luckreport.wording import phrases
from luckreport.wording.styles import GREY, INK, Style

_DATA, _PRIOR_DASHES = Style(INK), (2, 1.5)
_MOST_HAZARD = 5.0  # 99.3% have failed by then
_MOST_PLOTS = 4


@dataclass(frozen=True)
class WeibullScale(Scale):
    """The log of the cumulative hazard, on which small shares stay apart. Its ticks are shares."""

    of_survivors: bool = False  # then it runs the other way, and its values are one over the hazard

    @classmethod
    def over(cls, label: str, hazards: Array, of_survivors: bool = False) -> "WeibullScale":
        drawn = np.append(hazards[(hazards > 0) & np.isfinite(hazards)].clip(1e-9, _MOST_HAZARD), [])
        most = 1.3 * float(drawn.max(initial=1e-8))
        least = min(float(drawn.min(initial=most)) / 1.3, most / 15)
        ends = (1 / most, 1 / least) if of_survivors else (least, most)
        return cls(label, *ends, log=True, of_survivors=of_survivors)

    def place(self, hazard: Array) -> Array:
        hazard = np.clip(hazard, 1e-30, 1e30)
        return 1 / hazard if self.of_survivors else hazard

    def _candidates(self, count: int) -> list[float]:
        decades = math.log10(self.upper / self.lower)
        leads = (1, 2, 5) if 3 * decades <= count else (1,)
        powers = range(-1, -11, -max(1, math.ceil(decades / count)))
        shares = [lead * 10.0**power for power in powers for lead in leads]
        shares += [0.5, 0.9, 0.99] if len(leads) > 1 else [0.5, 0.99] if 2 * decades <= count else [0.9]
        return sorted(self.place(-np.log1p(-np.unique(shares))).tolist())

    def tick_label(self, value: float) -> str:
        share = math.exp(-1 / value) if self.of_survivors else -math.expm1(-value)
        return f"{100 * share:.9f}".rstrip("0").rstrip(".") + "%"


def _age_label(study: Study) -> str:
    return phrases.axis("time", study.family.unit.plural)


def curves(study: Study, page: Page) -> Drawn:
    records, looks = by_view(study, study.get(reliability.reliability)), styles(study)
    shown, seen = views(study, study.shown.cases, records, most_panels=6), study.get(reliability.observed)
    if not shown.panels:
        return
    drawn = [records[view.case, prior] for view in shown.panels for prior in view.priors]
    data = [seen[view.case.row] for view in shown.panels if view.case.row in seen]
    hazards = -np.log(gathered((curve.upper, curve.band_lower) for curve in drawn))
    observed = -np.log1p(-gathered(own.share for own in data))
    y = WeibullScale.over(phrases.reliability_words(study.family), np.append(hazards, observed), True)
    x = Scale(_age_label(study), 0, float(drawn[0].time[-1]))
    drawing = shown.drawing(study, page, *([("Data alone", _DATA)] if data else []))
    drawing.record(set=has_set(study))
    drawing.shows |= {"turnbull" if own.is_inspected else "kaplan_meier" for own in data}
    panels = drawing.grid(shown.titles, x, y, shown.columns, 110 if len(shown.panels) < 3 else 80)
    for panel, view in zip(panels, shown.panels, strict=True):
        for curve in (records[view.case, prior] for prior in view.priors):
            lower, upper, least, most = (
                y.place(-np.log(share))
                for share in (curve.lower, curve.upper, curve.band_lower, curve.band_upper)
            )
            look = looks[curve.keys.prior]
            panel.between(curve.time, least, most, look.colour, 0.13)
            panel.band(curve.time, lower, upper, look, alpha=0)
        if (own := seen.get(view.case.row)) and len(own.ends):
            heights = y.place(-np.log1p(-own.share))
            if own.is_inspected:
                panel.points(own.ends, heights, _DATA)
            else:
                across, height = steps(own.ends, np.append(own.ends[1:], own.longest), heights)
                panel.line([own.ends[0], *across], [y.upper, *height], _DATA, 1.2)
        for age in study.get(reliability.asked_ages)[:3]:
            panel.vertical(age)
            drawing.shows.add("asked")
    yield "reliability", drawing


def probability_plot(study: Study, page: Page) -> Drawn:
    points, lines = study.get(reliability.plot_points), study.get(reliability.best_lines)
    rows = [row for row in study.rows.leading if row in lines and len(points[row].time) > 1]
    if not rows:
        return
    drawing = Drawing(page)
    drawing.record(left_out=len(rows) > _MOST_PLOTS)
    # Beside an exponential model, whose reader may never have met a Weibull, it only explains a misfit.
    is_poor = any(check.result and check.result.p < LEVEL for check in study.get(checks.model_checks))
    drawing.is_telling = is_poor or "scale" in study.family.parameters
    drawing.shows.add("known" if study.family.estimated_by == "mean" else "fitted")
    rows = rows[:_MOST_PLOTS]
    x = Scale.around(_age_label(study), gathered(points[row].time for row in rows), 1, 0.12)
    y = WeibullScale.over("Share failed", -np.log1p(-gathered(points[row].failed for row in rows)))
    titles = [[phrases.row_name(study, row)] for row in rows]
    for panel, row in zip(drawing.grid(titles, x, y, height=96), rows, strict=True):
        (shape, scale), ends = lines[row], array([x.lower, x.upper])
        panel.line(ends, np.exp(np.clip(shape * np.log(ends / scale), -60, 60)), Style(GREY))
        panel.points(points[row].time, -np.log1p(-points[row].failed), _DATA)
    yield "probability_plot", drawing


def shape_densities(study: Study, page: Page) -> Drawn:
    records, looks = by_view(study, study.get(shapes.shape_density)), styles(study)
    shown = views(study, study.shown.cases, records, most_together=0, most_panels=6)
    if not shown.panels:
        return
    drawn = [records[view.case, view.priors[0]] for view in shown.panels]
    x = Scale.around("Weibull shape", gathered(curve.shape for curve in drawn), 1, 0)
    top = gathered((curve.posterior_left, curve.posterior_right) for curve in drawn).max()
    drawing = shown.drawing(study, page, ("Prior", Style(INK, _PRIOR_DASHES)), ("Posterior", Style(INK)))
    drawing.is_telling = study.family.y_fixes_parameter  # otherwise the parameter's own figure shows it
    drawing.record(set=has_set(study))
    y = Scale("Density", 0, 1.08 * float(top), bare=True)
    for panel, curve in zip(drawing.grid(shown.titles, x, y, shown.columns, 52), drawn, strict=True):
        colour = looks[curve.keys.prior].colour
        panel.shade(1, x.upper)
        panel.line(curve.shape, curve.prior_density, Style(colour, _PRIOR_DASHES), 0.9)
        panel.band(curve.shape, curve.posterior_left, curve.posterior_right, Style(colour), 0, 1.2)
    yield "shape", drawing
