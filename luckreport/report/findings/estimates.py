"""The estimate with its interval, and how far the choice of prior moves it."""

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from luckreport.analysis import groups, overall
from luckreport.analysis.overall import Hull
from luckreport.inference.checks.misfit import LEVEL
from luckreport.report.blocks import Blocks, Finding, Text, joined
from luckreport.report.context import ReportContext
from luckreport.report.events import category_names
from luckreport.report.findings.lifetimes import shape_sentences
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.wording import rounding

_MOST = 4
# The range of estimates as a share of the interval's width, up to which each word is used.
_DEPENDENCE = {"small": 0.2, "sizeable": 0.5, "large": np.inf}
_MOVED = 0.15  # of an interval's width, or some 0.6 standard deviations: a smaller shift goes unmentioned


class Estimand(NamedTuple):
    """The parameter, or the share of some categories, after one row's data."""

    row: int
    categories: tuple[int, ...]


def subject(ctx: ReportContext, categories: tuple[int, ...]) -> Text:
    """What is estimated."""
    key = "estimates.category" if categories else "estimates.parameter"
    return ctx.say(key, categories=category_names(ctx, categories))


def shared_value(ctx: ReportContext, component: str) -> Text:
    """What groups might have in common."""
    categories = ctx.study.categories_of(component)
    key = "one_share" if categories else "one_parameter" if ctx.family.y_fixes_parameter else "one_model"
    return ctx.say(f"estimates.groups.{key}", categories=category_names(ctx, categories))


def _with_interval(ctx: ReportContext, hull: Hull, what: Text, has_data: bool) -> Text:
    """After data, it weighs the prior's effect against the uncertainty."""
    (lowest, highest), width, written = hull.means, hull.least_width, ctx.amounts
    if np.isinf(lowest):
        key = "no_mean"
    elif np.isinf(highest):
        key = "unbounded"
    elif not has_data or np.isnan(hull.dependence):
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


def _data_alone(ctx: ReportContext, estimand: Estimand, hull: Hull) -> Text:
    """Priors that agree with each other may still all move the estimate."""
    mle = ctx.study.fit(hull.priors[0], estimand.categories).mle[estimand.row]
    margin = _MOVED * hull.least_width
    if not (np.isfinite(mle) and (mle < hull.means.lower - margin or mle > hull.means.upper + margin)):
        return []
    key = "estimates.data_lower" if mle < hull.means.lower else "estimates.data_higher"
    return ctx.say(key, value=ctx.amounts.number(mle, hull.least_width))


def estimate_sentences(ctx: ReportContext, estimand: Estimand) -> Text:
    what, has_data = subject(ctx, estimand.categories), estimand.row != BEFORE_DATA
    if not (hull := overall.hull(ctx.study, estimand.row, estimand.categories)):
        return ctx.say("estimates.improper", what=what)
    said = [_with_interval(ctx, hull, what, has_data)]
    if has_data:
        said.append(_data_alone(ctx, estimand, hull))
    if improper := [prior for prior in ctx.study.rows.priors_of(estimand.row) if prior not in hull.priors]:
        said.append(ctx.say("estimates.some_improper", priors=ctx.prior_names(improper)))
    return joined(said)


def _group_sentences(ctx: ReportContext, dataset: str) -> Text:
    """How far its groups lie apart, unless the summary gives them all anyway."""
    study = ctx.study
    if not (overview := study.get(groups.overviews).get(dataset)):
        return []
    if not (extremes := overview.extremes) or np.isin(study.rows.groups[dataset], study.rows.leading).all():
        return []
    first, last = extremes
    lowest, highest = (overall.hull(study, group, overview.component) for group in extremes)
    if not (lowest and highest):
        return []
    ends = [ctx.amounts.span(*hull.means, hull.least_width) for hull in (lowest, highest)]
    said = ctx.say(
        "estimates.groups.same" if ends[0] == ends[1] else "estimates.groups.range",
        what=subject(ctx, study.categories_of(overview.component)),
        first=ctx.group_names([first]),
        last=ctx.group_names([last]),
        lowest=ends[0],
        highest=ends[1],
    )
    if (check := overview.check) and study.rows.pooled[dataset] in study.rows.leading:
        said = joined([said, ctx.say(f"estimates.groups.{'differ' if check.p_more < LEVEL else 'alike'}")])
    return ctx.say("common.about", name=ctx.named("datasets", dataset), text=said)


def estimates_finding(ctx: ReportContext, told: Container[Estimand]) -> Blocks:
    """Without the estimates that a question's finding has `told`; nothing, if that leaves nothing to say."""
    study, paragraphs = ctx.study, []
    estimands = {case: Estimand(case.row, study.categories_of(case.component)) for case in study.cases}
    untold = [case for case in study.cases if estimands[case] not in told]
    shown = study.shown.foremost(study.cases, _MOST if len(study.cases) == _MOST else _MOST - 1)
    first_of_data = {case.dataset: case for case in reversed(shown)}
    for case in shown:
        if case == first_of_data[case.dataset] and (of_groups := _group_sentences(ctx, case.dataset)):
            paragraphs.append(of_groups)
        estimate = estimate_sentences(ctx, estimands[case]) if case in untold else []
        if said := joined([estimate, shape_sentences(ctx, case.row)]):
            paragraphs.append(ctx.about(case.row, said))
    if more := sum(case not in shown for case in untold):
        paragraphs.append(ctx.say("estimates.more", count=f"{more:,}"))
    title = "Estimates" if len(study.cases) > 1 else "Estimate"
    if len(untold) < len(study.cases):
        title = "Further estimates"
    if paragraphs:
        yield Finding(title if ctx.has_data else f"{title} before any data", paragraphs)
