"""For each contrast of two arms: its distribution, and what would change the verdict."""

import numpy as np

from luckreport.analysis import contrasts
from luckreport.figures.common import figure_name
from luckreport.report.blocks import Blocks, Inline, Table, joined, paragraph, section
from luckreport.report.context import ReportContext, estimate_text, graded
from luckreport.report.events import arm_names, contrast_event
from luckreport.report.findings.contrasts import contrast_probability
from luckreport.report.sections.tipping import tipping_blocks
from luckreport.wording import phrases, rounding


def _table(ctx: ReportContext, name: str) -> Table:
    contrast, answer = ctx.scenario.contrasts[name], ctx.study.get(contrasts.answers)[name]
    written = phrases.contrast_amounts(ctx.study, contrast).bare
    width = np.ptp(answer.central[0])
    row: list[Inline] = [
        *(estimate_text(written, ends[0], ends[1], width) for ends in (answer.median, answer.mean)),
        *(written.span(*ends) for ends in answer.central[:3]),
        contrast_probability(ctx, name),
        graded(answer.verdict) if contrast.has_data else "",
    ]
    intervals = [f"{rounding.percent(level)} interval" for level in ctx.scenario.levels[:3]]
    header = [
        "Median",
        "Mean",
        *intervals,
        "Probability",
        f"Verdict at {rounding.exact(contrast.threshold or 0)}",
    ]
    caption = ctx.say(
        "contrasts.table",
        contrast=phrases.contrast_axis(ctx.study, contrast),
        event=contrast_event(ctx, contrast),
    )
    return ctx.table(
        joined([caption, "" if contrast.has_data else ctx.say("contrasts.before_data")]),
        header,
        [row],
        "contrasts",
        labels=0,
    )


def blocks(ctx: ReportContext) -> Blocks:
    for name, contrast in ctx.scenario.contrasts.items():
        anchor = figure_name("contrast", name)
        priors = {f"prior_{key}": ctx.prior_name(arm.prior) for key, arm in contrast.arms.items()}
        content = [
            paragraph(ctx.say("contrasts.arms", **arm_names(ctx, contrast), **priors)),
            *ctx.note("contrasts", name),
            _table(ctx, name),
            *ctx.figure(anchor, "contrast", "contrast_cdf"),
            *tipping_blocks(ctx, name),
        ]
        yield from section(ctx.scenario.label("contrasts", name), anchor, content)
