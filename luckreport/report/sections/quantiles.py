"""For each predictive quantile: its value under each prior."""

from luckreport.figures.common import figure_name
from luckreport.report.blocks import Blocks, section
from luckreport.report.context import ReportContext
from luckreport.report.findings.quantiles import future_words
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.wording import rounding


def blocks(ctx: ReportContext) -> Blocks:
    for name, asked in ctx.scenario.quantiles.items():
        rows = []
        for names, case, prior in ctx.by_dataset():
            before, after = (ctx.study.quantiles[prior, name].take(row) for row in (BEFORE_DATA, case.row))
            rows.append(
                [*names, ctx.prediction_text(before) if case.has_data else "", ctx.prediction_text(after)]
            )
        share = rounding.percent(asked.share)
        caption = ctx.say("lifetimes.quantile.table", share=share, future=future_words(ctx, name))
        table = ctx.table(
            caption, ["Data", "Prior", "Before the data", f"{share} quantile"], rows, "quantiles"
        )
        title, anchor = ctx.scenario.label("questions", name), figure_name("question", name)
        yield from section(title, anchor, [*ctx.note("questions", name), table])
