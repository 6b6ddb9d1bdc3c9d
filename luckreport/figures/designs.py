"""The operating characteristics of designs: by the truth, by the drift of the control, and by the size."""

import numpy as np

from luckreport.analysis import designs
from luckreport.analysis.designs import Evaluation
from luckreport.analysis.study import Study
from luckreport.figures.common import Drawn, figure_name
from luckreport.figures.drawing import Drawing, Page
from luckreport.figures.panel import RULE
from luckreport.figures.scale import Scale
from luckreport.numerics.arrays import Array, array, thinned
from luckreport.scenario.design_spec import Design
from luckreport.wording import amounts, phrases
from luckreport.wording.styles import GREY, INK, Style, style_of

_MOST_CURVES = 6
_VISIBLE = 1e-3  # a smaller chance cannot be told from the axis
_CHANCE = Scale("Chance", -0.02, 1.02).showing(amounts.PERCENT)


def _plain_look(index: int) -> Style:
    """Colours stand for priors elsewhere, so these curves differ by dashes and markers."""
    return style_of(index)._replace(colour=GREY if index % 2 else INK)


def _truth_scale(study: Study, design: Design, arm: str, values: Array) -> Scale:
    parameter, written = study.family.parameter.words, study.get(amounts.of_parameter)
    whose = f" for {phrases.design_arms(study.scenario, design)[arm]}" if design.contrast else ""
    label = phrases.axis(f"true {parameter}{whose}", written.unit.plural)
    return Scale.around(label, values, 200).showing(written)


def _limit(design: Design) -> float:
    """On the type I error; nan, which is not drawn, if any is accepted."""
    return design.alpha if design.alpha < 1 else np.nan


def _risk_scale(design: Design, highest: float) -> Scale:
    highest = np.fmax(highest, _limit(design))
    return Scale.around("Chance", [0, highest or 1], pad=0.06).showing(amounts.PERCENT)


def _draw_verdicts(drawing: Drawing, study: Study, design: Design, evaluation: Evaluation) -> None:
    curves = [
        (sizes, own) for sizes, operating, _ in evaluation.listed if operating for own in operating.curves
    ]
    if len(curves) > _MOST_CURVES:
        curves = [curves[i] for i in thinned(len(curves), _MOST_CURVES)]
        drawing.shows.add("some")
    if not (curves := [(sizes, curve) for sizes, curve in curves if len(curve.truths)]):
        return
    entries = []
    for i, (sizes, curve) in enumerate(curves):
        name = phrases.sizes(study.scenario, sizes)
        if design.contrast:
            control = study.get(amounts.of_parameter).brief(curve.truths[0, 1])
            name += f", with {control} for {phrases.design_arms(study.scenario, design)['b']}"
        entries.append((name, _plain_look(i)))
    if design.power:
        entries.append(("Power asked for", RULE))
    drawing.legend(entries, marked=bool(design.truths))
    depends = any(curve.undecided.max() > _VISIBLE for _, curve in curves)
    x = _truth_scale(study, design, "a", np.concatenate([curve.truths[:, 0] for _, curve in curves]))
    titles = ["Met", "Depends on the prior"] if depends else ["Met"]
    panels = drawing.grid(titles, x, _CHANCE, height=96)
    panels[0].horizontal(design.power or np.nan)
    for i, (_, curve) in enumerate(curves):
        listed = (curve.truths[:, None] == evaluation.truths).all(axis=-1).any(axis=1)
        for panel, y in zip(panels, (curve.met, curve.undecided), strict=False):
            panel.line(curve.truths[:, 0], y, _plain_look(i))
            panel.points(curve.truths[listed, 0], y[listed], _plain_look(i))
    drawing.record(listed=design.truths)


def _draw_drift(drawing: Drawing, study: Study, design: Design, evaluation: Evaluation) -> None:
    """The type I error against the control's truth, with the listed ones marked."""
    drifts = [
        (sizes, operating.drift)
        for sizes, operating, _ in evaluation.listed
        if operating
        and operating.drift
        and not np.isnan(operating.risk)
        and len(operating.drift.controls) > 1
    ]
    if not drifts or design.given:
        return
    drifts = [drifts[i] for i in thinned(len(drifts), _MOST_CURVES)]
    entries = [(phrases.sizes(study.scenario, sizes), _plain_look(i)) for i, (sizes, _) in enumerate(drifts)]
    if design.alpha < 1:
        entries.append(("Limit", RULE))
    drawing.legend(entries, marked=bool(design.truths))
    drawing.shows.add("drift")
    x = _truth_scale(study, design, "b", np.concatenate([drift.controls for _, drift in drifts]))
    y = _risk_scale(design, max(np.nanmax(drift.risks) for _, drift in drifts))
    (panel,) = drawing.grid(["Type I error"], x, y, height=96)
    panel.horizontal(_limit(design))
    for i, (_, drift) in enumerate(drifts):
        panel.line(drift.scan[0], drift.scan[1], _plain_look(i))
        listed = np.isin(drift.controls, evaluation.truths[:, 1])
        panel.points(drift.controls[listed], drift.risks[listed], _plain_look(i))


def design_curves(study: Study, page: Page) -> Drawn:
    for name, design in study.scenario.designs.items():
        evaluation, drawing = study.get(designs.evaluations)[name], Drawing(page)
        _draw_verdicts(drawing, study, design, evaluation)
        _draw_drift(drawing, study, design, evaluation)
        if drawing.bottom > Drawing(page).bottom:
            yield figure_name("design", name), drawing


def size_curves(study: Study, page: Page) -> Drawn:
    for name, design in study.scenario.designs.items():
        if not (curve := study.get(designs.evaluations)[name].by_size):
            continue
        drawing, whose = Drawing(page), ""
        if design.contrast:
            whose = f" for {phrases.design_arms(study.scenario, design)['a']}"
        x = Scale.around(f"Size{whose} ({study.family.n_words})", curve.n)
        lowest = min(curve.power.min(), design.power or 1)
        power = Scale.around("Chance", [lowest, max(curve.power.max(), design.power or 0)], pad=0.06)
        scales = [power.showing(amounts.PERCENT), _risk_scale(design, curve.risk.max())]
        panels = drawing.grid(["Power", "Type I error"], x, scales, height=96)
        limits = array([design.power or np.nan, _limit(design)])
        for panel, y, limit in zip(panels, (curve.power, curve.risk), limits, strict=True):
            panel.horizontal(limit)
            panel.vertical(curve.needed)
            panel.line(curve.n, y, _plain_look(0), weight=0.8)
        drawing.record(
            asked=np.isfinite(limits).any(),
            needed=np.isfinite(curve.needed),
            teeth=study.family.discrete,
            sketch=study.family.discrete and study.family.whole_n and np.diff(curve.n).max() > 1,
        )
        yield figure_name("size", name), drawing
