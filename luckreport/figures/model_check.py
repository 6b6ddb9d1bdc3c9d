"""The observed distribution function beside what the model predicts."""

import numpy as np

from luckreport.analysis import checks
from luckreport.analysis.study import SHOWN_CASES, Study
from luckreport.figures.common import Drawn, gathered, of_row, steps, styles, with_legend
from luckreport.figures.scale import Scale
from luckreport.wording import phrases
from luckreport.wording.styles import INK, Style


def observed_and_predicted(study: Study) -> Drawn:
    blocks, looks = study.get(checks.predictive_check), styles(study)
    rows = list(dict.fromkeys(study.row(block["dataset"], block["group"]) for block in blocks))[:SHOWN_CASES]
    if not rows:
        return
    unit = study.scenario.unit if not study.family.discrete else ""
    x = Scale.around("Observed value" + (f" ({unit})" if unit else ""), gathered(blocks, "x"), 2000)
    sheet = with_legend(study, ("Observed", Style(INK)))
    titles = [phrases.row_name(study, row) for row in rows]
    for panel, row in zip(
        sheet.grid(titles, x, Scale("Share at or below", -0.02, 1.02), height=84), rows, strict=True
    ):
        own = of_row(study, blocks, row)
        grid = own[0]["x"]
        stops = np.append(grid[1:], x.upper)
        for block in own:
            curves = [grid, block["lower"], block["upper"]]
            curves = steps(grid, stops, *curves[1:]) if study.family.discrete else curves
            panel.band(curves[0], curves[1], curves[2], looks[block["prior"]])
        across, height = steps(grid, stops, own[0]["observed"])
        panel.line([grid[0], *across], [0, *height], Style(INK), 1.3)
    yield "model_check", sheet
