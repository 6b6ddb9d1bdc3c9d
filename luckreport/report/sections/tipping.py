"""For a question or a contrast: every search for a prior that would change the verdict."""

from luckreport.figures.common import figure_name
from luckreport.report.blocks import Blocks, Bullets, joined, paragraph
from luckreport.report.context import ReportContext
from luckreport.report.findings.tipping import searches_of
from luckreport.wording import phrases

_MOST = 8


def tipping_blocks(ctx: ReportContext, name: str) -> Blocks:
    items = []
    for tipping in searches_of(ctx, name):
        decision = tipping.search.decision
        if text := tipping.in_full():
            data = "" if decision.arm or ctx.is_only(decision.row) else ctx.row_name(decision.row)
            subject = joined([data, ctx.prior_name(decision.prior)], ", ")
            items.append(
                ctx.say("tipping.item", name=subject, verdict=phrases.VERDICTS[decision.verdict], text=text)
            )
    if items and name in ctx.scenario.contrasts:
        yield paragraph(ctx.say("tipping.one_arm_at_a_time"))
    if items:
        yield Bullets(items[:_MOST])
    if len(items) > _MOST:
        yield paragraph(ctx.say("tipping.more", count=f"{len(items) - _MOST:,}"), small=True)
    yield from ctx.figure(figure_name("tipping", name), "tipping", "tipping")
    yield from ctx.figure(figure_name("weighting", name), "weighting", "weighting")
    yield from ctx.figure(figure_name("borrowing", name), "borrowing", "borrowing")
