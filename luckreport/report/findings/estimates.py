"""The estimate with its interval, and how far the choice of prior moves it."""

import numpy as np

from luckreport.analysis import overall
from luckreport.analysis.overall import Hull
from luckreport.analysis.shown import Case
from luckreport.report.blocks import Finding, Inline, Text, joined, runs
from luckreport.report.context import ReportContext
from luckreport.report.language import label
from luckreport.wording import rounding

_MOST = 4
# The range of estimates as a share of the interval's width, up to which each word is used.
_DEPENDENCE = {"small": 0.2, "sizeable": 0.5, "large": np.inf}


def subject(ctx: ReportContext, categories: Inline) -> Text:
    """What is estimated."""
    return ctx.say("estimates.category" if runs(categories) else "estimates.parameter", categories=categories)


def estimate_sentence(ctx: ReportContext, hull: Hull | None, what: Text, dependence: bool = False) -> Text:
    """With `dependence`, it weighs the prior's effect against the uncertainty."""
    if not hull:
        return ctx.say("estimates.improper", what=what)
    (lowest, highest), width, written = hull.means, hull.least_width, ctx.amounts
    if np.isinf(lowest):
        key = "no_mean"
    elif np.isinf(highest):
        key = "unbounded"
    elif not dependence or np.isnan(hull.dependence):
        key = "plain"
    elif hull.dependence < _DEPENDENCE["small"] and hull.sd_ratio > 2:
        key = "unsure"  # the estimates agree only because some priors allow so much more than others
    elif rounding.is_point(lowest, highest):
        key = "unmoved"
    else:
        key = next(word for word, most in _DEPENDENCE.items() if hull.dependence < most)
    return ctx.say(
        f"estimates.{key}",
        what=what,
        estimate=written.span(lowest, highest, width),
        lowest=written.down(lowest, width),
        range=written.bare.span(*hull.union),
    )


def case_sentences(ctx: ReportContext, case: Case) -> Text:
    hull, priors = ctx.study.get(overall.hulls)[case], ctx.study.rows.priors_of(case.row)
    said = estimate_sentence(ctx, hull, subject(ctx, label(case.component)), dependence=case.has_data)
    if hull and (improper := [prior for prior in priors if prior not in hull.priors]):
        said = joined([said, ctx.say("estimates.some_improper", priors=ctx.prior_names(improper))])
    return ctx.about(case.row, said)


def estimates_finding(ctx: ReportContext) -> Finding:
    cases = ctx.study.cases
    shown = ctx.study.shown.foremost(cases, _MOST if len(cases) == _MOST else _MOST - 1)
    paragraphs = [case_sentences(ctx, case) for case in shown]
    if len(cases) > len(shown):
        paragraphs.append(ctx.say("estimates.more", count=f"{len(cases) - len(shown):,}"))
    title = "Estimates" if len(cases) > 1 else "Estimate"
    return Finding(title if ctx.has_data else f"{title} before any data", paragraphs)
