"""Prior and posterior parameter sets: in the (n, y) plane, and on the simplex of three categories."""

import numpy as np

from luckreport.analysis.study import Study
from luckreport.figures.common import Drawn, small_multiples, styles, with_legend
from luckreport.figures.drawing import WIDTH, Drawing
from luckreport.figures.panel import RULE, Panel
from luckreport.figures.scale import Scale
from luckreport.figures.text import LINE, wrap
from luckreport.numerics.arrays import Array, array
from luckreport.priors.box import Box
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.wording import phrases
from luckreport.wording.styles import GREY, Style


def draw_set(panel: Panel, outline: Array, style: Style, filled: bool) -> None:
    x, y = np.column_stack([outline, outline[:, 0]])
    if panel.extent(x, y) < 3:
        panel.point(x[0], y[0], style, filled)
        return
    if filled:
        panel.area(x, y, style.colour, 0.3)
    flat = np.allclose(outline, outline[:, ::-1], rtol=1e-12, atol=0)
    if np.ptp(x) == 0:  # drawn there and back, its dashes would close up
        x, y = x[:2], array([y.min(), y.max()])
    elif flat:
        x, y = outline[:, : outline.shape[1] // 2]
    panel.line(x, y, style, (2.4 if flat or np.ptp(x) == 0 else 1.2) if filled else 0.9)


def plane(study: Study) -> Drawn:
    looks, (pairs, titles, columns) = styles(study), small_multiples(study)
    shapes, means, heights = [], [], dict[str, list[float]]()
    for case, prior in pairs:
        fit = study.fit(prior, case.component)
        before = fit.plane.outlines(BEFORE_DATA) if fit.plane else []
        after = fit.plane.outlines(case.row) if fit.plane and case.has_data else []
        shapes.append([(outline, False) for outline in before] + [(outline, True) for outline in after])
        means.append(float(fit.sample.mean[case.row]))
        heights.setdefault(case.component, []).extend(
            [means[-1], *(y for shape, _ in shapes[-1] for y in shape[1])]
        )
    if not any(shapes):
        return
    strengths = np.concatenate([shape[0] for own in shapes for shape, _ in own])
    from_zero = any(prior.n0.lower == 0 for prior in study.scenario.priors.values() if not prior.is_single)
    x = Scale.around(f"Strength n ({study.family.n_words})", strengths, np.inf if from_zero else 40, 0.08)
    ys = [Scale.around("Expectation y", heights[case.component], 1000, 0.08) for case, _ in pairs]
    drawing = Drawing()
    if study.rows.pooled:
        drawing.legend({f"{phrases.observed_axis(study.scenario)} in the sample": RULE})
    panels = drawing.grid(titles, x, ys if len(heights) > 1 else ys[0], columns, 0 if len(pairs) < 5 else 72)
    for panel, (_, prior), own, mean in zip(panels, pairs, shapes, means, strict=True):
        panel.horizontal(mean)
        for outline, filled in own:
            draw_set(panel, outline, looks[prior]._replace(dashes=()), filled)
    yield "sets", drawing


def _corners(shares: Array) -> Array:
    """Shares of three categories as points of a triangle, in order around their centre."""
    points = array([shares[:, 1] + shares[:, 2] / 2, shares[:, 2]])
    offset = points - points.mean(axis=1, keepdims=True)
    return points[:, np.arctan2(offset[1], offset[0]).argsort()]


def simplex(study: Study) -> Drawn:
    if len(study.scenario.categories) != 3:
        return
    rows, looks, unit = study.rows.reported[:6], styles(study), Scale("", -0.03, 1.03)
    drawing = with_legend(study, marked=True)
    for i, row in enumerate(rows):
        left, top = (i % 2 + 0.5 * (len(rows) == 1)) * WIDTH / 2 + 45, drawing.bottom + 2.6 * LINE
        panel = drawing.panel(left, top, 150, 130, unit, unit)
        drawing.text(
            left + 75,
            top - 2 * LINE,
            wrap(phrases.row_name(study, row), 230, 1, True)[0],
            "center",
            bold=True,
        )
        panel.line([0, 1, 0.5, 0], [0, 0, 1, 0], Style(GREY), 0.7)
        for name, x, y in zip(study.scenario.categories, (0, 1, 0.5), (0, 0, 1), strict=True):
            panel.label(x, y, wrap(name, 95, 1)[0], down=-8 if y else 9)
        n, counts = study.rows.sample.n[row], study.rows.sample.tau[row]
        for prior in study.shown.priors_of(row):
            for box in (region for region in study.scenario.priors[prior].regions if isinstance(region, Box)):
                draw_set(panel, _corners(box.vertices()), looks[prior], False)
                for shares in box.updated_vertices(counts) if row != BEFORE_DATA else ():
                    draw_set(panel, _corners(shares), looks[prior], True)
        if n:
            across, up = _corners(counts[None] / n)
            panel.line(across, up, RULE._replace(marker="X"), marked=True)
        if i % 2 or i == len(rows) - 1:
            drawing.bottom = top + 146
    yield "simplex", drawing
