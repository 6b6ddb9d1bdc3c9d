"""How a design's truths, sizes and outcomes are written."""

import numpy as np

from luckreport.datasets.sample import Sample
from luckreport.inference.designs.outcomes import Sizes
from luckreport.inference.designs.performance import VerdictRange
from luckreport.inference.designs.recommend import Recommendation
from luckreport.report.blocks import Run, Text, runs
from luckreport.report.context import ReportContext
from luckreport.report.events import arm_names, contrast_event, question_event
from luckreport.report.language import listing
from luckreport.scenario.design_spec import Design
from luckreport.wording import amounts, rounding


def arms_of(ctx: ReportContext, design: Design) -> dict[str, Run]:
    return arm_names(ctx, ctx.scenario.contrasts[design.contrast]) if design.contrast else {}


def rule_sentence(ctx: ReportContext, design: Design) -> Text:
    if design.question:
        asked = ctx.scenario.questions[design.question]
        threshold, event = asked.threshold, question_event(ctx, asked)
    else:
        contrast = ctx.scenario.contrasts[design.contrast]
        threshold, event = contrast.threshold, contrast_event(ctx, contrast)
    key = "designs.rule.one_arm" if design.question else "designs.rule.two_arms"
    prior = ctx.prior_name(design.prior) if design.question else ""
    return ctx.say(key, threshold=rounding.exact(threshold or 0), event=event, prior=prior)


def truth_words(ctx: ReportContext, design: Design, truth: tuple[float, ...]) -> Text:
    """Such as "60% for Treated and 25% for Placebo"."""
    values = [ctx.amounts.exact(value) for value in truth]
    if design.question:
        return runs(values[0])
    return ctx.say("designs.two_truths", in_a=values[0], in_b=values[1], **arms_of(ctx, design))


def truth_cell(ctx: ReportContext, truth: tuple[float, ...]) -> str:
    return " and ".join(map(ctx.amounts.bare.exact, truth))


def listed_sizes(sizes: Sizes) -> str:
    return " and ".join(map(amounts.PLAIN.exact, sizes))


def found_sizes(ctx: ReportContext, advice: Recommendation, sizes: Sizes) -> str:
    """Sizes from the search. An exposure is rounded up, but never as far as one that fails."""
    if ctx.family.whole_n or not sizes[0] > 0:
        return " and ".join(map(rounding.exact, sizes))
    search = advice.search
    room = np.nanmin([1.1, search.first_shortfall / search.n, search.first_breach / search.n]) - 1
    step = 10 ** np.floor(np.log10(min(1.0, sizes[0] * min(1e-3, room / 2))))
    factor = np.ceil(sizes[0] / step) * step / sizes[0]  # the same for both arms, which keeps the allocation
    return " and ".join(rounding.exact(n * factor, 13) for n in sizes)


def found_words(ctx: ReportContext, advice: Recommendation, sizes: Sizes) -> Text:
    return runs(ctx.size(found_sizes(ctx, advice, sizes))) if sizes[0] else ctx.say("designs.any_exposure")


def searched_size(ctx: ReportContext, sizes: Sizes) -> str:
    numbers = (rounding.exact(n) if ctx.family.whole_n else rounding.down(n) for n in sizes)
    return ctx.size(" and ".join(numbers))


def _count(ctx: ReportContext, count: float) -> Text:
    """Such as "1 failure", or "a total count of 3"."""
    if ctx.family.size_key:
        return runs(ctx.family.event.after(rounding.exact(count)))
    return ctx.say("designs.outcome.total", count=rounding.exact(count))


def _mean(ctx: ReportContext, n: float, tau: float, outward: int = 0) -> str:
    """The mean of measurements, rounded up (1), down (-1) or to the nearest."""
    noise = float(ctx.family.component.standard_error(Sample.of(n, tau).without_prior()))
    written = ctx.study.get(amounts.of_statistic)
    return {1: written.up, -1: written.down, 0: written.number}[outward](tau / n, noise)


def outcome_words(ctx: ReportContext, n: float, tau: float) -> Text:
    if ctx.family.discrete:
        return _count(ctx, tau)
    return ctx.say("designs.outcome.mean", statistic=ctx.family.y_words, value=_mean(ctx, n, tau))


def _region_words(ctx: ReportContext, n: float, region: VerdictRange) -> Text:
    family, first, last = ctx.family, region.tau_from, region.tau_to
    opens, closes = first <= n * family.y_domain[0], last >= n * family.y_domain[1]
    if opens and closes:
        return ctx.say("designs.outcome.any")
    key = "at_most" if opens else "at_least" if closes else "between"
    if not family.discrete:
        ends = {"first": _mean(ctx, n, first, 1), "last": _mean(ctx, n, last, -1)}
        return ctx.say(f"designs.outcome.means.{key}", statistic=family.y_words, **ends)
    if first == last:
        key = "only" if opens or closes else "exactly"
    counts = {"first": _count(ctx, first), "last": _count(ctx, last)}
    return ctx.say(f"designs.outcome.counts.{key}", **counts)


def regions_words(ctx: ReportContext, n: float, regions: list[VerdictRange]) -> Text:
    """Such as "with at most 1 failure"."""
    return listing([_region_words(ctx, n, region) for region in regions], len(regions), "or")
