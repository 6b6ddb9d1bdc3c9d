"""Contrasts, tipping curves and borrowing."""

import numpy as np

from luckreport.analysis import contrasts, tipping
from luckreport.analysis.decisions import Decision, is_reported
from luckreport.analysis.shown import SHOWN_CASES
from luckreport.analysis.study import Study
from luckreport.figures.common import Drawn, figure_name, gathered, styles, with_legend
from luckreport.figures.drawing import Drawing
from luckreport.figures.panel import Panel
from luckreport.figures.scale import CHANCE, Scale
from luckreport.figures.sets import draw_set
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.wording import phrases
from luckreport.wording.styles import GREY, INK, Style


def contrast_bands(study: Study) -> Drawn:
    for curve in study.get(contrasts.contrast_cdf):
        name, drawing = curve.contrast, Drawing()
        contrast = study.scenario.contrasts[name]
        x = Scale.around(
            phrases.contrast_axis(study.scenario, contrast), curve.x, 8 if contrast.ratio else np.inf, 0
        )
        (panel,) = drawing.grid([""], x, CHANCE, height=90)
        panel.shade(*contrast.event.ends)
        panel.band(curve.x, curve.lower, curve.upper, Style(INK))
        yield figure_name("contrast", name), drawing


def _title(study: Study, arm: str, row: int) -> str:
    return (f"Arm {arm}: " if arm else "") + phrases.row_name(study, row)


def _draw_map(panel: Panel, curve: tipping.TippingCurve) -> None:
    panel.area(*curve.shaded(), GREY, 0.17)
    for n0, y0 in curve.branches():
        panel.line(n0, y0, Style(INK), 1.4)


def tipping_curves(study: Study) -> Drawn:
    looks = styles(study)
    by_name: dict[str, dict[tuple[str, int], list[tuple[Decision, tipping.TippingCurve]]]] = {}
    for decision, curve in study.get(tipping.curves):
        if decision.arm or (is_reported(study, decision) and decision.prior in study.shown.priors):
            by_name.setdefault(decision.name, {}).setdefault((decision.arm, decision.row), []).append(
                (decision, curve)
            )
    for name, views in by_name.items():
        shown = list(views.items())[:SHOWN_CASES]
        priors = dict.fromkeys(decision.prior for _, own in shown for decision, _ in own)
        drawing = with_legend(study, ("Tipping curve", Style(INK, marker="")), priors=priors, marked=True)
        xs = [
            Scale(f"Prior strength n₀ ({study.family.n_words})", *own[0][1].n0_range, log=True)
            for _, own in shown
        ]
        ys = [Scale.around("Prior expectation y₀", own[0][1].y0_range, pad=0.02) for _, own in shown]
        panels = drawing.grid(
            [_title(study, *key) for key, _ in shown], xs, ys if len(set(ys)) > 1 else ys[0]
        )
        for panel, (_, own) in zip(panels, shown, strict=True):
            _draw_map(panel, own[0][1])
            for decision, _ in own:
                plane = study.fit(decision.prior, decision.categories).plane
                for outline in plane.outlines(BEFORE_DATA) if plane else []:
                    outline[0] = np.maximum(outline[0], panel.x.lower / 2)  # a strength of 0 is off the axis
                    draw_set(panel, outline, looks[decision.prior], True)
        yield figure_name("tipping", name), drawing


def borrowing(study: Study) -> Drawn:
    bands, scenario, looks = study.get(tipping.borrowing), study.scenario, styles(study)
    for name in dict.fromkeys(band.decision.question for band in bands):
        own = [band for band in bands if band.decision.question == name][:SHOWN_CASES]
        threshold = (scenario.questions.get(name) or scenario.contrasts[name]).threshold or np.nan
        titles = [
            [scenario.label("priors", keys.prior), _title(study, arm, keys.row(study.rows))]
            for keys, _, arm in (band.decision for band in own)
        ]
        heights = gathered((band.lower, band.upper) for band in own)
        y = Scale.around("Probability", [*heights, threshold], pad=0.08)
        drawing = Drawing()
        panels = drawing.grid(
            titles, Scale("Share of the prior's full strength that is borrowed", 0, 1), y, height=80
        )
        for panel, band in zip(panels, own, strict=True):
            prior = band.decision.keys.prior
            panel.shade(*scenario.priors[prior].discount or (0, 0))
            panel.horizontal(threshold)
            panel.band(band.discount, band.lower, band.upper, looks[prior])
        yield figure_name("borrowing", name), drawing
