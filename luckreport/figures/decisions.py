"""Contrasts, tipping curves and borrowing."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from luckreport.analysis import contrasts, tipping
from luckreport.analysis.decisions import Decision, is_reported
from luckreport.analysis.shown import SHOWN_CASES
from luckreport.analysis.study import Study
from luckreport.figures.common import Drawn, figure_name, gathered, styles, with_legend, y_scale
from luckreport.figures.drawing import Drawing, Page
from luckreport.figures.panel import Panel
from luckreport.figures.scale import CHANCE, Scale
from luckreport.figures.sets import draw_set
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.wording import phrases
from luckreport.wording.amounts import PERCENT
from luckreport.wording.styles import GREY, INK, Style


def contrast_bands(study: Study, page: Page) -> Drawn:
    for curve in study.get(contrasts.contrast_cdf):
        name, drawing = curve.contrast, Drawing(page)
        contrast = study.scenario.contrasts[name]
        x = Scale.around(
            phrases.contrast_axis(study, contrast), curve.x, 8 if contrast.scale.is_ratio else np.inf, 0
        )
        (panel,) = drawing.grid([""], x.showing(phrases.contrast_amounts(study, contrast)), CHANCE, height=80)
        panel.shade(*contrast.event.ends)
        panel.band(curve.x, curve.lower, curve.upper, Style(INK))
        drawing.shows.add("curve" if np.array_equal(curve.lower, curve.upper) else "band")
        yield figure_name("contrast", name), drawing


def _falls_short(panel: Panel, x: ArrayLike, y: ArrayLike) -> None:
    """In every figure of a verdict, grey is where the probability is below the threshold."""
    panel.area(x, y, GREY, 0.17)


def _draw_map(panel: Panel, curve: tipping.TippingCurve) -> None:
    _falls_short(panel, *curve.shaded())
    for n0, y0 in curve.branches():
        panel.line(n0, y0, Style(INK), 1.4)


_Map = list[tuple[Decision, tipping.TippingCurve]]  # the decisions of one panel, which share their curve


def _maps(study: Study) -> dict[str, list[_Map]]:
    """By question or contrast. More than three priors of the same data get a panel each."""
    by_place: dict[tuple[str, str, int], _Map] = {}
    for decision, curve in study.get(tipping.curves):
        if decision.arm or (is_reported(study, decision) and decision.prior in study.shown.priors):
            by_place.setdefault((decision.name, decision.arm, decision.row), []).append((decision, curve))
    by_name: dict[str, list[_Map]] = {}
    for (name, _, _), own in by_place.items():
        together = len(own) <= 3 and all(curve is own[0][1] for _, curve in own)
        by_name.setdefault(name, []).extend([own] if together else [[each] for each in own])
    return by_name


def _map_title(study: Study, own: _Map) -> list[str]:
    decision = own[0][0]
    prior = [study.scenario.label("priors", decision.prior)] if len(own) == 1 else []
    return [*prior, phrases.row_name(study, decision.row)]


def tipping_curves(study: Study, page: Page) -> Drawn:
    looks = styles(study)
    for name, maps in _maps(study).items():
        shown = maps[:SHOWN_CASES]
        unnamed = (decision.prior for own in shown if len(own) > 1 for decision, _ in own)
        drawing = with_legend(study, page, unnamed, marked=True)
        drawing.is_telling = any(len(own[0][1].n0) for own in shown)
        drawing.record(left_out=len(shown) < len(maps))
        drawing.record(other_arm=name in study.scenario.contrasts)
        drawing.record(guesses=not study.family.y_is_readable)
        frames = [own[0][1] for own in shown]
        # Each curve is known within its own frame only, so two arms keep theirs.
        xs = [Scale(f"Prior's strength n₀ ({study.family.n_words})", *f.n0_range, log=True) for f in frames]
        ys = [y_scale(study, Scale.around("Expectation y₀", f.y0_range, pad=0.02)) for f in frames]
        drawing.record(own_axes=len({*xs}) > 1 or len({*ys}) > 1)
        titles = [_map_title(study, own) for own in shown]
        panels = drawing.grid(titles, xs, ys, height=80)
        for panel, own in zip(panels, shown, strict=True):
            _draw_map(panel, own[0][1])
            for decision, _ in own:
                plane = study.fit(decision.prior, decision.categories).plane
                for outline in plane.outlines(BEFORE_DATA) if plane else []:
                    outline[0] = np.maximum(outline[0], panel.x.lower / 2)  # a strength of 0 is off the axis
                    draw_set(panel, outline, looks[decision.prior], True)
        yield figure_name("tipping", name), drawing


def _along(
    study: Study,
    page: Page,
    kind: str,
    label: str,
    bands: Sequence[tipping.BorrowingBand | tipping.WeightBand],
    used: Callable[[str], Iterable[float]],
) -> Drawn:
    """The probability along a share. `used` gives the range that a prior states for it."""
    scenario, looks = study.scenario, styles(study)
    for name in dict.fromkeys(band.decision.question for band in bands):
        every = [band for band in bands if band.decision.question == name]
        own = every[:SHOWN_CASES]
        threshold = (scenario.questions.get(name) or scenario.contrasts[name]).threshold or np.nan
        titles = [
            [scenario.label("priors", keys.prior), phrases.row_name(study, keys.row(study.rows))]
            for keys, *_ in (band.decision for band in own)
        ]
        heights = gathered((band.lower, band.upper) for band in own)
        y = Scale.around("Probability", [*heights, threshold], pad=0.08)
        drawing = Drawing(page)
        drawing.record(threshold=not np.isnan(threshold), left_out=len(own) < len(every))
        panels = drawing.grid(titles, Scale(label, 0, 1).showing(PERCENT), y, height=72)
        for panel, (decision, shares, lower, upper) in zip(panels, own, strict=True):
            (least, most), look = used(decision.keys.prior), looks[decision.keys.prior]
            if not np.isnan(threshold):
                _falls_short(panel, [0, 1, 1, 0], [y.lower, y.lower, threshold, threshold])
            panel.shade(least - 0.003, most + 0.003, look.colour)  # a single value shows as a strip
            panel.horizontal(threshold)
            panel.band(shares, lower, upper, look)
        yield figure_name(kind, name), drawing


def borrowing(study: Study, page: Page) -> Drawn:
    label, bands = "Share of the prior's full strength that is borrowed", study.get(tipping.borrowing)
    return _along(
        study, page, "borrowing", label, bands, lambda prior: study.scenario.priors[prior].discount or (0, 0)
    )


def weighting(study: Study, page: Page) -> Drawn:
    def stated(prior: str) -> Iterable[float]:
        weight = study.fit(prior).vague_weight
        return weight.take(BEFORE_DATA).ends if weight else (0, 0)

    return _along(study, page, "weighting", "Weight of the vague part", study.get(tipping.weighting), stated)
