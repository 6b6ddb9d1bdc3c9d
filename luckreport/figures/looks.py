"""The outcomes at which a trial with interim looks stops."""

from dataclasses import replace

import numpy as np

from luckreport.analysis import designs
from luckreport.analysis.study import Study
from luckreport.figures.common import Drawn, figure_name
from luckreport.figures.drawing import Drawing, Page
from luckreport.figures.panel import Panel
from luckreport.figures.scale import Scale
from luckreport.inference.designs.performance import Analysis
from luckreport.numerics.arrays import Array, array, thinned
from luckreport.scenario.design_spec import Design
from luckreport.wording import amounts, phrases
from luckreport.wording.styles import GREY, INK, Style

_STYLES = {True: Style(INK, (), "o"), False: Style(GREY, (1.2, 1.3), "s")}  # by whether the verdict is met
_NAMES = {True: "Ends as met", False: "Ends as not met"}
_MOST_PANELS = 6


def _shown(study: Study, tau: Array, n: float) -> Array:
    """A count as it is, and measurements by their mean."""
    return tau if study.family.discrete else tau / n


def _scale(study: Study, values: Array, whose: str = "") -> Scale:
    family, words = study.family, phrases.outcome_axis(study.scenario, whose)
    scale = Scale.around(words, values, pad=0.12)
    if family.discrete:
        return replace(scale, whole=True, tick_range=(0, np.inf))
    return scale.showing(study.get(amounts.of_statistic))


def _ends(study: Study, stage: Analysis, met: bool) -> Array:
    """A row for each range: arm b's outcome, and arm a's first and last. An end of the domain is infinite."""
    rows = array([(own.tau_b, own.tau_from, own.tau_to) for own in stage.ranges(met)]).reshape(-1, 3)
    rows[rows[:, 1] <= stage.possible[0], 1], rows[rows[:, 2] >= stage.possible[1], 2] = -np.inf, np.inf
    return np.column_stack(
        [_shown(study, rows[:, 0], stage.sizes[-1]), _shown(study, rows[:, 1:], stage.sizes[0])]
    )


def _draw_ranges(panel: Panel, x: Array, ends: Array, met: bool, possible: Array) -> None:
    """Each as an upright stroke, with a marker where it has a boundary."""
    reach = np.clip(ends, max(panel.y.lower, possible[0]), min(panel.y.upper, possible[1]))
    strokes = np.column_stack([reach, np.full(len(x), np.nan)]).ravel()
    panel.line(np.repeat(x, 3), strokes, _STYLES[met], weight=1.6 if len(x) < 30 else 0.7)
    bounded = np.isfinite(ends)
    if len(x) < 30:
        panel.points(np.column_stack([x, x])[bounded], ends[bounded], _STYLES[met])


def _draw_one_arm(drawing: Drawing, study: Study, stages: list[Analysis]) -> None:
    by_kind = {met: [_ends(study, stage, met)[:, 1:] for stage in stages] for met in _STYLES}
    sizes = array([stage.sizes[0] for stage in stages])
    x = Scale.around(f"Size reached ({study.family.n_words})", [0, *sizes])
    y = _scale(study, np.concatenate([ends.ravel() for own in by_kind.values() for ends in own]))
    (panel,) = drawing.grid([""], replace(x, whole=study.family.whole_n), y, height=130)
    for met, by_stage in by_kind.items():
        for stage, n, ends in zip(stages, sizes, by_stage, strict=True):
            _draw_ranges(panel, np.full(len(ends), n), ends, met, _shown(study, array(stage.possible), n))


def _draw_two_arms(drawing: Drawing, study: Study, design: Design, stages: list[Analysis]) -> None:
    if len(stages) > _MOST_PANELS:
        stages = [stages[i] for i in thinned(len(stages), _MOST_PANELS)]
        drawing.shows.add("some")
    arms = phrases.design_arms(study.scenario, design)
    by_stage = [{met: _ends(study, stage, met) for met in _STYLES} for stage in stages]
    every = np.vstack([ends for own in by_stage for ends in own.values()])
    x, y = _scale(study, every[:, 0], arms["b"]), _scale(study, every[:, 1:], arms["a"])
    titles = [phrases.sizes(study.scenario, stage.sizes) for stage in stages]
    for panel, stage, own in zip(drawing.grid(titles, x, y, height=120), stages, by_stage, strict=True):
        for met, ends in own.items():
            ends = ends[np.isin(ends[:, 0], np.unique(ends[:, 0])[thinned(len(np.unique(ends[:, 0])), 60)])]
            _draw_ranges(
                panel, ends[:, 0], ends[:, 1:], met, _shown(study, array(stage.possible), stage.sizes[0])
            )


def boundaries(study: Study, page: Page) -> Drawn:
    """At the largest listed size."""
    for name, design in study.scenario.designs.items():
        largest = study.get(designs.evaluations)[name].largest
        if not (largest and design.looks and any(look.analysis.regions for look in largest.looks)):
            continue
        drawing, stages = Drawing(page), largest.analyses
        drawing.legend([(_NAMES[met], style) for met, style in _STYLES.items()], marked=True)
        if design.contrast:
            _draw_two_arms(drawing, study, design, stages)
        else:
            _draw_one_arm(drawing, study, stages)
        yield figure_name("looks", name), drawing
