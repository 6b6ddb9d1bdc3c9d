"""The operating characteristics of designs."""

from typing import NamedTuple

import numpy as np

from luckreport.analysis import designs
from luckreport.analysis.designs import Evaluation
from luckreport.analysis.study import Study
from luckreport.figures.common import Drawn, figure_name
from luckreport.figures.drawing import Drawing, Page
from luckreport.figures.panel import RULE, Panel
from luckreport.figures.scale import CHANCE, Scale
from luckreport.numerics.arrays import Array, array
from luckreport.scenario.design_spec import Design
from luckreport.wording import phrases
from luckreport.wording.rounding import exact
from luckreport.wording.styles import GREY, INK, Style, style_of

_MOST_CURVES = 8


class Curve(NamedTuple):
    name: str
    x: Array
    met: Array
    undecided: Array


def _look(index: int) -> Style:
    """Colours stand for priors elsewhere, so these curves differ by dashes and markers."""
    return style_of(index)._replace(colour=GREY if index % 2 else INK)


def _per_arm(values: Array | tuple[float, ...]) -> str:
    return " vs ".join(exact(value, 6) for value in values)


def _truth_axis(study: Study) -> str:
    axis = phrases.parameter_axis(study.scenario)
    return f"Truth: {axis[0].lower()}{axis[1:]}"


def _mark(panel: Panel, x: Array, y: Array, look: Style) -> None:
    panel.line(np.repeat(x, 2), np.column_stack([y, np.nan * y]).ravel(), look, marked=True)


def _curves(study: Study, design: Design, evaluation: Evaluation) -> tuple[str, list[Curve]]:
    """The label of the x axis, and curves along it that never double back."""
    truths, sizes = evaluation.truths, array(design.sizes)
    missing = np.full((2, len(truths)), np.nan)
    met, undecided = array(
        [
            (operating.verdicts.met, operating.verdicts.undecided) if operating else missing
            for _, operating, _ in evaluation.listed
        ]
    ).swapaxes(0, 1)  # each by size and truth
    if len(np.unique(sizes[:, 0])) == len(sizes) > len(truths):
        label = f"Size{' of arm a' if design.contrast else ''} ({study.family.n_words})"
        return label, [
            Curve(f"truth {_per_arm(truth)}", sizes[:, 0], met[:, i], undecided[:, i])
            for i, truth in enumerate(truths)
        ]
    if design.question:
        return _truth_axis(study), [
            Curve(f"n = {_per_arm(size)}", truths[:, 0], met[i], undecided[i]) for i, size in enumerate(sizes)
        ]
    contrast = study.scenario.contrasts[design.contrast]
    effects = contrast.scale.of(truths[:, 0], truths[:, 1])
    effects = array([float(f"{effect:.10g}") for effect in effects])
    controls = truths[:, 1]
    # Truths with one effect would pile up, so each curve holds either the control or the effect fixed.
    if len(np.unique(effects)) >= len(np.unique(controls)):
        label = f"Truth. {phrases.contrast_axis(study, contrast)}"
        x, fixed, fixed_name = effects * phrases.contrast_amounts(study, contrast).factor, controls, "b"
    else:
        label = f"{_truth_axis(study)} in arm b"
        x, fixed, fixed_name = controls, effects, contrast.scale.formula
    groups = {value: fixed == value for value in np.unique(fixed)}
    # A lone null has no curve to lie on. The panel of type I errors shows it, at its own control.
    on_boundary = np.isin(effects, [contrast.event.lower, contrast.event.upper])
    lone_null = {value: rows.sum() == 1 and on_boundary[rows][0] for value, rows in groups.items()}
    if not all(lone_null.values()):
        groups = {value: rows for value, rows in groups.items() if not lone_null[value]}
    return label, [
        Curve(
            f"n = {_per_arm(size)}, {fixed_name} = {exact(value, 6)}",
            x[rows],
            met[i, rows],
            undecided[i, rows],
        )
        for i, size in enumerate(sizes)
        for value, rows in groups.items()
    ]


def _draw_verdicts(drawing: Drawing, label: str, curves: list[Curve], power: float | None) -> None:
    entries = [(curve.name, _look(i)) for i, curve in enumerate(curves)]
    if power:
        entries.append(("Target power", RULE))
    drawing.legend(entries, marked=True)
    x = Scale.around(label, np.concatenate([curve.x for curve in curves]), 200)
    panels = drawing.grid(["Verdict: met", "Verdict: depends on the prior"], x, CHANCE, height=96)
    panels[0].horizontal(power or np.nan)
    for i, curve in enumerate(curves):
        order = np.argsort(curve.x, kind="stable")
        for panel, y in zip(panels, (curve.met, curve.undecided), strict=True):
            panel.line(curve.x[order], y[order], _look(i), marked=True)


def _draw_drift(drawing: Drawing, study: Study, design: Design, evaluation: Evaluation) -> None:
    """The type I error against the control's truth, with the listed ones marked."""
    drifts = [
        (sizes, operating.drift)
        for sizes, operating, _ in evaluation.listed
        if operating and operating.drift and not np.isnan(operating.risk)
    ][:_MOST_CURVES]
    if not drifts:
        return
    entries = [(f"n = {_per_arm(sizes)}", _look(i)) for i, (sizes, _) in enumerate(drifts)]
    highest = max(np.nanmax(drift.risks) for _, drift in drifts)
    if design.alpha < 1:
        entries.append(("Limit", RULE))
        highest = max(highest, design.alpha)
    drawing.legend(entries, marked=True)
    drawing.shows.add("drift")
    controls = np.concatenate([drift.controls for _, drift in drifts])
    x = Scale.around(f"{_truth_axis(study)} in arm b", controls)
    y = Scale.around("Probability", [0, highest or 1], pad=0.06)
    (panel,) = drawing.grid(["Type I error"], x, y, height=96)
    panel.horizontal(design.alpha if design.alpha < 1 else np.nan)
    for i, (_, drift) in enumerate(drifts):
        panel.line(drift.scan[0], drift.scan[1], _look(i))
        listed = np.isin(drift.controls, evaluation.truths[:, 1])
        _mark(panel, drift.controls[listed], drift.risks[listed], _look(i))


def design_curves(study: Study, page: Page) -> Drawn:
    for name, design in study.scenario.designs.items():
        evaluation, drawing = study.get(designs.evaluations)[name], Drawing(page)
        if not design.truths:
            continue
        label, curves = _curves(study, design, evaluation)
        _draw_verdicts(drawing, label, curves[:_MOST_CURVES], design.power)
        _draw_drift(drawing, study, design, evaluation)
        yield figure_name("design", name), drawing
