"""For lifetimes: the reliability curve, the probability plot and an unknown shape."""

from luckreport.analysis import shapes
from luckreport.report.blocks import Blocks, Inline, section
from luckreport.report.context import ReportContext
from luckreport.report.findings.lifetimes import assumed_side
from luckreport.wording import phrases, rounding

_ASSUMED = {"above": "1, by assumption", "below": "0, by assumption"}


def _shape_table(ctx: ReportContext) -> Blocks:
    every, rows = ctx.study.get(shapes.shapes), list[list[Inline]]()
    for names, fit, case, prior in ctx.pairs() if every else ():
        if not (shape := every.get((prior, case.row))):
            rows.append([*names, "improper", "", ""])
            continue
        median, central, wear_out = ((bounds.lower, bounds.upper) for bounds in shape)
        estimate = rounding.span(*median, central[1] - central[0])
        chance = _ASSUMED.get(assumed_side(fit.prior), rounding.probability(*wear_out))
        rows.append([*names, estimate, rounding.span(*central), chance])
    if rows:
        header = ["Data", "Prior", "Estimate", f"{ctx.level} central interval", "Probability of wear-out"]
        yield ctx.table(ctx.say("lifetimes.shape.table"), header, rows, "shape")


def blocks(ctx: ReportContext) -> Blocks:
    content = [
        *ctx.figure("reliability", "reliability", "reliability"),
        *ctx.figure("probability_plot", "probability_plot", "probability_plot"),
        *_shape_table(ctx),
        *ctx.figure("shape", "shape", "shape_density"),
    ]
    yield from section(f"{phrases.reliability_words(ctx.family)} over time", "reliability", content)
