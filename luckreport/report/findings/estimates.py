"""The estimate with its interval, and how far the choice of prior moves it."""

import numpy as np

from luckreport.analysis import checks, groups, overall
from luckreport.analysis.overall import Hull
from luckreport.analysis.shown import Case
from luckreport.inference.checks.misfit import LEVEL
from luckreport.report.blocks import Finding, Inline, Text, joined, runs
from luckreport.report.context import ReportContext
from luckreport.report.findings.lifetimes import shape_sentences
from luckreport.report.language import label
from luckreport.wording import rounding

_MOST = 4
# The range of estimates as a share of the interval's width, up to which each word is used.
_DEPENDENCE = {"small": 0.2, "sizeable": 0.5, "large": np.inf}
_MOVED = 0.15  # of an interval's width, or some 0.6 standard deviations: a smaller shift goes unmentioned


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


def _data_alone(ctx: ReportContext, case: Case, hull: Hull) -> Text:
    """Priors that agree with each other may still all move the estimate."""
    mle, margin = ctx.study.primary_fit(case.row, case.component).mle[case.row], _MOVED * hull.least_width
    if not (np.isfinite(mle) and (mle < hull.means.lower - margin or mle > hull.means.upper + margin)):
        return []
    key = "estimates.data_lower" if mle < hull.means.lower else "estimates.data_higher"
    return ctx.say(key, value=ctx.amounts.number(mle, hull.least_width))


def _group_sentences(ctx: ReportContext, case: Case) -> Text:
    """For pooled data: how far their groups lie apart."""
    study, overview = ctx.study, ctx.study.get(groups.overviews).get(case.dataset)
    if not overview or overview.component != case.component or study.rows.group[case.row]:
        return []
    first, last = (int(overview.shown[end]) for end in (0, -1))
    lowest, highest = (overall.hull(study, row, case.component) for row in (first, last))
    if first == last or not (lowest and highest and np.isfinite(highest.means.upper)):
        return []
    said = ctx.say(
        "estimates.groups.range",
        first=ctx.group_names([first]),
        last=ctx.group_names([last]),
        lowest=ctx.amounts.down(lowest.means.lower, lowest.least_width),
        highest=ctx.amounts.up(highest.means.upper, highest.least_width),
    )
    if check := study.get(checks.group_checks)[case.dataset, case.component]:
        said = joined([said, ctx.say(f"estimates.groups.{'differ' if check.p_more < LEVEL else 'alike'}")])
    return ctx.say("common.about", name=label(ctx.scenario.label("datasets", case.dataset)), text=said)


def case_sentences(ctx: ReportContext, case: Case) -> Text:
    hull, priors = ctx.study.get(overall.hulls)[case], ctx.study.rows.priors_of(case.row)
    said = estimate_sentence(ctx, hull, subject(ctx, label(case.component)), dependence=case.has_data)
    if hull and case.has_data:
        said = joined([said, _data_alone(ctx, case, hull)])
    if hull and (improper := [prior for prior in priors if prior not in hull.priors]):
        said = joined([said, ctx.say("estimates.some_improper", priors=ctx.prior_names(improper))])
    return ctx.about(case.row, joined([said, shape_sentences(ctx, case.row)]))


def estimates_finding(ctx: ReportContext) -> Finding:
    cases = ctx.study.cases
    shown = ctx.study.shown.foremost(cases, _MOST if len(cases) == _MOST else _MOST - 1)
    paragraphs = [
        text for case in shown for text in (_group_sentences(ctx, case), case_sentences(ctx, case)) if text
    ]
    if len(cases) > len(shown):
        paragraphs.append(ctx.say("estimates.more", count=f"{len(cases) - len(shown):,}"))
    title = "Estimates" if len(cases) > 1 else "Estimate"
    return Finding(title if ctx.has_data else f"{title} before any data", paragraphs)
