"""The finding on a predictive quantile, such as a stock of spares."""

import numpy as np

from luckreport.report.blocks import Finding, Text, joined, runs
from luckreport.report.context import ReportContext
from luckreport.report.events import category_names
from luckreport.wording import amounts, phrases, rounding

_MOST_ROWS = 3


def future_words(ctx: ReportContext, name: str) -> Text:
    asked = ctx.scenario.quantiles[name]
    future = phrases.future(ctx.scenario, asked.size)
    if categories := category_names(ctx, asked.categories):
        sample = phrases.next_sample(ctx.scenario, asked.size)
        return ctx.say("lifetimes.quantile.category", sample=sample, categories=categories)
    return runs(future)


def _row_sentences(ctx: ReportContext, name: str, row: int) -> Text:
    """The end that is safe under every prior leads: the upper, unless the quantile is a low one."""
    share, priors = ctx.scenario.quantiles[name].share, ctx.study.rows.priors_of(row)
    by_prior = {prior: ctx.study.quantiles[prior, name].take(row) for prior in priors}
    if not (proper := [prior for prior in priors if not np.isnan(by_prior[prior].lower)]):
        return ctx.say("lifetimes.quantile.improper")
    lower, upper = min(by_prior[p].lower for p in proper), max(by_prior[p].upper for p in proper)
    is_single = len(proper) == 1 and ctx.scenario.priors[proper[0]].is_single
    written = amounts.Amounts(amounts.unit_of(ctx.family, 1))
    if share >= 0.5:
        key, chance = "single" if is_single else "answer", share
        value = amounts.PLAIN.exact(upper) if ctx.family.discrete else written.up(upper)
    elif ctx.family.discrete:
        key, chance = "single_reaches" if is_single else "reaches", 1 - share
        value = amounts.PLAIN.exact(lower)
    else:
        key, chance = "single_exceeds" if is_single else "exceeds", 1 - share
        value = written.down(lower)
    future = future_words(ctx, name)
    said = [ctx.say(f"lifetimes.quantile.{key}", share=rounding.percent(chance), future=future, value=value)]
    if not rounding.is_point(lower, upper):
        span = (
            amounts.PLAIN.stated(lower, upper) if ctx.family.discrete else written.span(lower, upper, np.inf)
        )
        said.append(ctx.say("lifetimes.quantile.range", share=rounding.percent(share), range=span))
    if improper := [prior for prior in priors if prior not in proper]:
        said.append(ctx.say("estimates.some_improper", priors=ctx.prior_names(improper)))
    return joined(said)


def quantile_finding(ctx: ReportContext, name: str) -> Finding:
    rows = ctx.study.rows.reported
    paragraphs = [ctx.about(row, _row_sentences(ctx, name, row)) for row in rows[:_MOST_ROWS]]
    if len(rows) > _MOST_ROWS:
        paragraphs.append(ctx.say("lifetimes.quantile.more", count=f"{len(rows) - _MOST_ROWS:,}"))
    return Finding(ctx.scenario.label("questions", name), paragraphs)
