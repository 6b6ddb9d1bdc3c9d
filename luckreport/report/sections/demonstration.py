"""A design as a reliability engineer tabulates it: test length against the failures allowed."""

import numpy as np

from luckreport.analysis import demonstration
from luckreport.families.words import LifetimeWords
from luckreport.report.blocks import Blocks, Inline, joined
from luckreport.report.context import ReportContext
from luckreport.wording import phrases, rounding

_TRUTHS = 3


def plans_table(ctx: ReportContext, name: str) -> Blocks:
    """Only where failures are counted: a trial has no consumer."""
    every = [plans for plans in ctx.study.get(demonstration.demonstration) if plans.design == name]
    if not every or ctx.family.event != LifetimeWords.event:
        return
    first, judged = every[0], [plans for plans in every if not np.isnan(plans.truth)][:_TRUTHS]
    rows: list[list[Inline]] = []
    for place in np.flatnonzero(np.isfinite(first.length)):
        length = first.length[place]
        risks = [first.consumer_risk[place], *(plans.producer_risk[place] for plans in judged)]
        written = rounding.exact(length, 15) if length % 1 == 0 else rounding.up(length, length / 10)
        rows.append([str(place), written, *map(rounding.chance, risks)])
    event = ctx.scenario.questions[ctx.scenario.designs[name].question].event
    caption = [
        ctx.say(
            "lifetimes.demonstration.table", limit=ctx.amounts.exact(next(filter(np.isfinite, event.ends)))
        )
    ]
    if judged:
        caption.append(ctx.say("lifetimes.demonstration.producer"))
    unit = ctx.family.n_words if ctx.family.discrete else ctx.family.unit.plural
    header = ["Failures allowed", phrases.axis("test length", unit), "Consumer's risk"]
    header += [f"Producer's risk at {ctx.amounts.exact(plans.truth)}" for plans in judged]
    if rows:
        yield ctx.table(joined(caption), header, rows, "demonstration", 1)
