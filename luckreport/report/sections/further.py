"""Summaries that few readers need."""

import math

from luckreport.analysis.fit import Interval
from luckreport.report.blocks import Blocks, joined, section
from luckreport.report.context import ReportContext
from luckreport.report.sections.designs import estimation_table
from luckreport.report.sections.inputs import before_data
from luckreport.wording import phrases


def _blocks(ctx: ReportContext) -> Blocks:
    if not ctx.scenario.categories:
        yield from before_data(ctx)
    predicts = ctx.family.y_domain[1] > 1 and not ctx.family.missing_sd  # one more trial is just 0 or 1
    rows = [
        [
            *names,
            ctx.estimate_text(fit, case.row, "median"),
            ctx.amounts.bare.span(
                fit.estimates["sd"].lower[case.row], fit.estimates["sd"].upper[case.row], math.inf
            ),
            ctx.interval_text(fit, case.row, Interval.CENTRAL) if ctx.study.interval is Interval.HDI else "",
            ctx.interval_text(fit, case.row, Interval.PREDICTIVE) if predicts else "",
        ]
        for names, fit, case, _ in ctx.pairs()
    ]
    header = [
        "Data",
        "Prior",
        "Median",
        "Standard deviation",
        f"{ctx.level} central interval",
        f"Prediction ({ctx.level})",
    ]
    caption = [ctx.say("estimates.further")]
    if ctx.study.interval is Interval.HDI:
        caption.append(ctx.say("estimates.interval.central"))
    if predicts:
        caption.append(ctx.say("estimates.prediction", future=phrases.future(ctx.scenario, 1)))
    yield ctx.table(joined(caption), header, rows, "estimates")
    for name in ctx.scenario.designs:
        yield from estimation_table(ctx, name)


def blocks(ctx: ReportContext) -> Blocks:
    yield from section("Further summaries", "further", _blocks(ctx), folded=True)
