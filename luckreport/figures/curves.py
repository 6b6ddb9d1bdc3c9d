"""Densities, bands of distribution functions, and predictions."""

import numpy as np

from luckreport.analysis import distributions, predictions
from luckreport.analysis.axes import parameter_ranges
from luckreport.analysis.study import SHOWN_CASES, Case, Study
from luckreport.figures.common import (
    Drawn,
    figure_name,
    gathered,
    matching,
    of_row,
    small_multiples,
    steps,
    styles,
    with_legend,
)
from luckreport.figures.drawing import Drawing
from luckreport.figures.scale import Scale
from luckreport.wording import phrases
from luckreport.wording.styles import GREY, INK, Style


def _parameter_scales(study: Study, components: list[str]) -> list[Scale]:
    label, ranges = phrases.parameter_axis(study.scenario), study.get(parameter_ranges)
    return [Scale(label, *ranges[component]) for component in components]


def densities(study: Study) -> Drawn:
    looks, (pairs, titles, columns) = styles(study), small_multiples(study)
    drawing, legend = Drawing(), {"Prior": Style(INK, (2, 1.5))}
    drawing.legend(
        legend | ({"Posterior": Style(INK), "Likelihood (shaded)": Style("#a9b0b8")} if study.pooled else {})
    )
    scales = _parameter_scales(study, [case.component for case, _ in pairs])
    panels = drawing.grid(
        titles, scales, Scale("Density", 0, 1, bare=True), columns, 60 if len(pairs) > 1 else 90
    )
    for panel, (case, prior) in zip(panels, pairs, strict=True):
        blocks = of_row(
            study, study.get(distributions.density), case.row, component=case.component, prior=prior
        )
        if not blocks:
            drawing.text(panel.left + panel.width / 2, panel.top + panel.height / 2, "improper", "center")
            continue
        # On a logarithmic axis the density is per unit of log x, so that areas are still probabilities.
        factor = blocks[0]["x"] if panel.x.log else 1.0
        block = {
            key: value * factor if key.startswith(("prior_", "posterior_")) else value
            for key, value in blocks[0].items()
        }
        if panel.x.log:
            block["likelihood"] = block["likelihood"] / np.trapezoid(block["likelihood"], np.log(factor))
        x, colour = block["x"], looks[block["prior"]].colour
        # A density that is infinite at an edge must not flatten the rest.
        heights = np.nan_to_num(
            gathered([block], "posterior_lower", "posterior_upper", "likelihood")
        ).reshape(3, -1)
        inner = np.abs(panel.x.share(x) - 0.5) < 0.485
        top = 1.08 * min(heights.max(initial=0), 3 * heights[:, inner].max(initial=0) or np.inf) or 1.0
        panel.area(
            [*x[:1], *x, *x[-1:]],
            [0, *np.nan_to_num(block["likelihood"]) / top, 0][: len(x) + 2 * bool(len(x))],
            GREY,
            0.25,
        )
        panel.band(x, block["prior_lower"] / top, block["prior_upper"] / top, Style(colour, (2, 1.5)), 0, 0.9)
        if case.row:
            panel.band(
                x, block["posterior_lower"] / top, block["posterior_upper"] / top, Style(colour), 0, 1.2
            )
    yield "densities", drawing


def bands(study: Study) -> Drawn:
    before = [Case(0, "", "")] if study.pooled and not study.family.by_category else []
    cases, looks, priors = [*before, *study.shown_cases][:SHOWN_CASES], styles(study), study.shown_priors
    step = 0.07 if len(priors) < 5 else 0.05
    drawing = with_legend(study)
    y = Scale("Probability", -step * (len(priors) + 1), 1.02, tick_range=(0, 1))
    scales = _parameter_scales(study, [case.component for case in cases])
    for panel, case in zip(
        drawing.grid([phrases.case_name(study, c) for c in cases], scales, y), cases, strict=True
    ):
        for block in of_row(study, study.get(distributions.cdf), case.row, component=case.component):
            prior = block["prior"]
            panel.band(block["x"], block["lower"], block["upper"], looks[prior])
            union = study.fit(prior, case.component).hdi.take(case.row)
            panel.line([union.lower, union.upper], [-step * (priors.index(prior) + 1)] * 2, looks[prior], 2.2)
    yield "cdf", drawing


def predictive(study: Study) -> Drawn:
    blocks, looks, discrete = study.get(predictions.predictive), styles(study), study.family.discrete
    for name in dict.fromkeys(block["question"] for block in blocks):
        own, asked = matching(blocks, question=name), study.scenario.questions.get(name)
        rows = sorted({study.row(block["dataset"], block["group"]) for block in own})
        size = asked.size or 1.0 if asked else study.get(predictions.typical).size
        x = Scale(
            phrases.future_axis(study.scenario, size), own[0]["from"][0], own[0]["to"][-1], whole=discrete
        )
        after = matching(own, stage="posterior") or own
        top = min(
            gathered(own, "mass_lower", "mass_upper").max(),
            2 * gathered(after, "mass_lower", "mass_upper").max(),
        )
        single = discrete and own[0]["to"][0] - own[0]["from"][0] == 1
        y = Scale("Probability" if single else "Density", 0, 1.06 * top or 1.0, bare=not single)
        drawing = with_legend(study)
        for panel, row in zip(
            drawing.grid([phrases.row_name(study, row) for row in rows], x, y, height=72), rows, strict=True
        ):
            if asked:
                first, last = asked.event.counts()
                panel.shade(*((first - 0.5, last + 0.5) if discrete else asked.event[:2]))
            for block in of_row(study, own, row):
                masses = block["mass_lower"], block["mass_upper"]
                curves = (
                    steps(block["from"], block["to"], *masses)
                    if discrete
                    else [(block["from"] + block["to"]) / 2, *masses]
                )
                panel.band(curves[0], curves[1], curves[2], looks[block["prior"]], 0)
        yield figure_name("question", name) if name else "predictive", drawing
