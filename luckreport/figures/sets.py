"""Prior and posterior parameter sets: in the (n, y) plane, and on the simplex of three categories."""

import numpy as np

from luckreport.analysis.study import SHOWN_CASES, Study
from luckreport.figures.common import Drawn, styles, with_legend
from luckreport.figures.scale import Scale
from luckreport.figures.sheet import RULE, WIDTH, Panel
from luckreport.figures.text import LINE, wrap
from luckreport.numerics.arrays import Array, array
from luckreport.priors.box import Box
from luckreport.priors.region import PriorSet
from luckreport.wording import phrases
from luckreport.wording.styles import GREY, Style


def outlines(prior: PriorSet, n: float = 0.0, tau: float = 0.0) -> list[Array]:
    """(n, y) around each region after the update. A prior without a y0 has none before it."""
    found = []
    for region in prior.regions:
        s, y = region.outline()
        if (total := region.weight * s + n).min() > 0:
            found.append(array([total, (s * y + tau) / total]))
    return found


def draw_set(panel: Panel, outline: Array, style: Style, filled: bool) -> None:
    x, y = np.column_stack([outline, outline[:, 0]])
    if max(map(np.ptp, panel.at(x, y))) < 3:
        if filled:
            panel.line(x[:1], y[:1], style, marked=True)
        else:
            panel.sheet.hollow(*panel.at(x[:1], y[:1]), style)
        return
    if filled:
        panel.area(x, y, style.colour, 0.3)
    flat = np.allclose(outline, outline[:, ::-1], rtol=1e-12, atol=0)
    if np.ptp(x) == 0:  # drawn there and back, its dashes would close up
        x, y = x[:2], array([y.min(), y.max()])
    elif flat:
        x, y = outline[:, : outline.shape[1] // 2]
    panel.line(x, y, style, 1.6 if filled else 0.9)


def plane(study: Study) -> Drawn:
    cases, looks = study.cases[:SHOWN_CASES], styles(study)
    shapes, means = [], []
    for case in cases:
        fits = {prior: study.fit(prior, case.component) for prior in study.shown_priors}
        sample = next(iter(fits.values())).sample.take(case.row)
        stages = [(False, 0.0, 0.0), *([(True, float(sample.n), float(sample.tau))] if case.row else [])]
        means.append(float(sample.mean))
        shapes.append(
            [
                (o, looks[p], after)
                for p, fit in fits.items()
                for after, n, tau in stages
                for o in outlines(fit.prior, n, tau)
            ]
        )
    if not any(shapes):
        return
    points = [np.hstack([np.empty((2, 0)), *(shape[0] for shape in own)]) for own in shapes]
    values = [[*own[1], mean] for own, mean in zip(points, means, strict=True)]
    label = phrases.y_axis(study.scenario)
    x = Scale.around(f"Strength n ({study.family.n_words})", np.hstack(points)[0], 40, 0.06)
    shared = Scale.around(label, np.concatenate(values), 1000, 0.08)
    y = [Scale.around("Share", own, pad=0.08) for own in values] if study.family.by_category else shared
    sheet = with_legend(study, *([("Sample mean", RULE)] if study.pooled else []), marked=True)
    panels = sheet.grid([phrases.case_name(study, case) for case in cases], x, y)
    for panel, own, mean in zip(panels, shapes, means, strict=True):
        panel.horizontal(mean)
        for shape in sorted(own, key=lambda shape: -np.ptp(shape[0], axis=1).astype(bool).sum()):
            draw_set(panel, *shape)
    yield "sets", sheet


def _corners(shares: Array) -> Array:
    """Shares of three categories as points of a triangle, in order around their centre."""
    points = array([shares[:, 1] + shares[:, 2] / 2, shares[:, 2]])
    offset = points - points.mean(axis=1, keepdims=True)
    return points[:, np.arctan2(offset[1], offset[0]).argsort()]


def simplex(study: Study) -> Drawn:
    if len(study.scenario.categories) != 3:
        return
    rows, looks, unit = (list(study.pooled.values()) or [0])[:6], styles(study), Scale("", -0.03, 1.03)
    sheet = with_legend(study, marked=True)
    for i, row in enumerate(rows):
        left, top = (i % 2 + 0.5 * (len(rows) == 1)) * WIDTH / 2 + 45, sheet.bottom + 2.6 * LINE
        panel = Panel(sheet, left, top, 150, 130, unit, unit)
        sheet.text(
            left + 75,
            top - 2 * LINE,
            wrap(phrases.row_name(study, row), 230, 1, True)[0],
            "center",
            bold=True,
        )
        panel.line([0, 1, 0.5, 0], [0, 0, 1, 0], Style(GREY), 0.7)
        for name, x, y in zip(study.scenario.categories, (5, 145, 75), (135, 135, -4), strict=True):
            sheet.text(left + x, top + y, wrap(name, 95, 1)[0], "center")
        n, counts = study.sample.n[row], study.sample.tau[row]
        for prior in study.shown_priors:
            for box in (region for region in study.scenario.priors[prior].regions if isinstance(region, Box)):
                shares = box.vertices()
                draw_set(panel, _corners(shares), looks[prior], False)
                for n0 in dict.fromkeys(box.n0) if row else ():
                    draw_set(panel, _corners((n0 * shares + counts) / (n0 + n)), looks[prior], True)
        if n:
            panel.line(*_corners(counts[None] / n), RULE._replace(marker="X"), marked=True)
        if i % 2 or i == len(rows) - 1:
            sheet.bottom = top + 146
    yield "simplex", sheet
