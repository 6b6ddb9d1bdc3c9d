"""The operating characteristics of designs."""

import numpy as np

from luckreport.analysis import designs
from luckreport.analysis.study import Study
from luckreport.figures.common import Drawn, figure_name, matching
from luckreport.figures.scale import CHANCE, Scale
from luckreport.figures.sheet import RULE, Sheet
from luckreport.wording import phrases
from luckreport.wording.rounding import exact
from luckreport.wording.styles import GREY, INK, style_of


def design_curves(study: Study) -> Drawn:
    for name, design in study.scenario.designs.items():
        blocks, truths = matching(study.get(designs.designs), design=name), np.array(design.truths)
        sizes = [" vs ".join(map(exact, sizes)) for sizes in design.sizes]
        axis = phrases.parameter_axis(study.scenario)
        chances = np.array(
            [np.broadcast_arrays(b["p_met"], b["p_undecided"], b["truth"])[:2] for b in blocks]
        )
        if len(design.sizes) > len(truths):  # more sizes than truths: show the curves along n
            x, label = (
                np.array(design.sizes)[:, 0],
                f"Size{' of arm a' * (truths.shape[1] - 1)} ({study.family.n_words})",
            )
            names, chances = (
                [f"truth {' vs '.join(map(exact, truth))}" for truth in truths],
                chances.transpose(2, 1, 0),
            )
        else:
            x, label, names = (
                truths[:, 0],
                f"Truth: {axis[0].lower()}{axis[1:]}",
                [f"n = {size}" for size in sizes],
            )
            if truths.shape[1] == 2:
                contrast = study.scenario.contrasts[design.contrast]
                effect = x / truths[:, 1] if contrast.ratio else x - truths[:, 1]
                same = np.ptp(effect) < 1e-12 * np.abs(truths).max()
                x, label = (
                    (x, f"{label} in arm a")
                    if same
                    else (effect, f"Truth. {phrases.contrast_axis(study.scenario, contrast)}")
                )
        order, sheet = np.argsort(x, kind="stable"), Sheet()
        joined = bool(
            (np.diff(x[order]) > 1e-12 * np.ptp(x)).all()
        )  # truths that share an x lie on no one curve
        looks = [style_of(i)._replace(colour=GREY if i % 2 else INK) for i in range(min(len(names), 8))]
        sheet.legend(
            [*zip(names, looks, strict=False), *([("Target power", RULE)] if design.power else [])],
            marked=True,
        )
        panels = sheet.grid(
            ["Verdict: met", "Verdict: depends on the prior"], Scale.around(label, x, 200), CHANCE, height=96
        )
        panels[0].horizontal(design.power or np.nan)
        for curves, look in zip(chances, looks, strict=False):
            for panel, curve in zip(panels, curves, strict=True):
                if joined:
                    panel.line(x[order], curve[order], look)
                panel.line(
                    np.repeat(x, 2), np.column_stack([curve, np.nan * curve]).ravel(), look, marked=True
                )
        yield figure_name("design", name), sheet
