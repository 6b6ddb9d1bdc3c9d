"""Prior and posterior parameter sets: in the (n, y) plane, and on the simplex of three categories."""

import numpy as np

from luckreport.analysis.plane import Plane
from luckreport.analysis.study import Study
from luckreport.figures.common import Drawn, gathered, styles, views, with_legend, y_scale
from luckreport.figures.drawing import Page
from luckreport.figures.panel import RULE, Panel
from luckreport.figures.scale import Scale
from luckreport.figures.text import LINE, wrap
from luckreport.inference.conflict import Grade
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


def _has_a_shape_to_show(plane: Plane, row: int) -> bool:
    """A table says all about single priors, and about a rectangle that the data only shrink."""
    if plane.prior.is_single:
        return False
    return not plane.prior.is_rectangle or plane.grade[row] in (Grade.PARTIAL, Grade.STRONG)


def plane(study: Study, page: Page) -> Drawn:
    planes = {
        (case, prior): own
        for case in study.shown.cases
        for prior in study.shown.priors_of(case.row)
        if (own := study.fit(prior, case.component).conjugate_plane) and own.outlines(case.row)
    }
    if not planes:
        return
    looks, shown = styles(study), views(study, study.shown.cases, planes, most_together=0)
    shapes, means, heights = [], [], dict[str, list[float]]()
    for case, (prior,), _ in shown.panels:
        own = planes[case, prior]
        before, after = own.outlines(BEFORE_DATA), own.outlines(case.row) if case.has_data else []
        shapes.append([(outline, False) for outline in before] + [(outline, True) for outline in after])
        means.append(float(own.sample.mean[case.row]))
        heights.setdefault(case.component, []).extend([means[-1], *gathered(o[1] for o, _ in shapes[-1])])
    strengths = gathered(outline[0] for own in shapes for outline, _ in own)
    from_zero = any(prior.n0.lower == 0 for prior in study.scenario.priors.values() if not prior.is_single)
    x = Scale.around(f"Strength n ({study.family.n_words})", strengths, np.inf if from_zero else 40, 0.08)
    ys = [
        y_scale(study, Scale.around("Expectation y", heights[view.case.component], 1000, 0.08))
        for view in shown.panels
    ]
    is_readable = study.family.y_is_readable
    observed = f"Observed {phrases.observed_words(study.scenario)}" if is_readable else "The data alone"
    drawing = shown.drawing(study, page, *([(observed, RULE)] if np.isfinite(means).any() else []))
    drawing.record(guesses=not is_readable)
    drawing.is_telling = any(_has_a_shape_to_show(own, case.row) for (case, _), own in planes.items())
    drawing.record(update=study.rows.pooled)
    drawing.record(
        borrowed=any(study.fit(prior, case.component).borrowed for case, (prior,), _ in shown.panels)
    )
    panels = drawing.grid(shown.titles, x, ys, shown.columns, 68)
    for panel, view, own_shapes, mean in zip(panels, shown.panels, shapes, means, strict=True):
        panel.horizontal(mean)
        for outline, filled in own_shapes:
            draw_set(panel, outline, looks[view.priors[0]]._replace(dashes=()), filled)
    yield "sets", drawing


def _corners(shares: Array) -> Array:
    """Shares of three categories as points of a triangle, in order around their centre."""
    points = array([shares[:, 1] + shares[:, 2] / 2, shares[:, 2]])
    offset = points - points.mean(axis=1, keepdims=True)
    return points[:, np.arctan2(offset[1], offset[0]).argsort()]


def simplex(study: Study, page: Page) -> Drawn:
    if len(study.scenario.categories) != 3:
        return
    rows, looks, unit = study.rows.reported[:6], styles(study), Scale("", -0.03, 1.03)
    drawing = with_legend(study, page, study.shown.priors, marked=True)
    drawing.record(update=study.rows.pooled)
    drawing.record(left_out=len(rows) < len(study.rows.reported))
    columns = min(len(rows), 2, page.most_columns)
    for i, row in enumerate(rows):
        left, top = (i % columns + 0.5) * page.width / columns - 75, drawing.bottom + 2.6 * LINE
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
            panel.label(x, y, wrap(name, 88, 1)[0], down=-8 if y else 9)
        n, counts = study.rows.sample.n[row], study.rows.sample.tau[row]
        for prior in study.shown.priors_of(row):
            for box in (region for region in study.scenario.priors[prior].regions if isinstance(region, Box)):
                draw_set(panel, _corners(box.vertices()), looks[prior], False)
                for shares in box.updated_vertices(counts) if row != BEFORE_DATA else ():
                    draw_set(panel, _corners(shares), looks[prior], True)
        if n:
            across, up = _corners(counts[None] / n)
            panel.line(across, up, RULE._replace(marker="X"), marked=True)
        if (i + 1) % columns == 0 or i == len(rows) - 1:
            drawing.bottom = top + 146
    yield "simplex", drawing
