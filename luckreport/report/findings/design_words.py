"""How a design's truths, sizes and outcomes are written."""

import numpy as np

from luckreport.datasets.sample import Sample
from luckreport.inference.designs.outcomes import Sizes
from luckreport.inference.designs.performance import Analysis, VerdictRange
from luckreport.inference.designs.recommend import Recommendation
from luckreport.report.blocks import Run, Text, runs
from luckreport.report.context import ReportContext
from luckreport.report.events import contrast_event, question_event
from luckreport.report.language import label, listing
from luckreport.scenario.design_spec import Design
from luckreport.wording import amounts, phrases, rounding


def arms_of(ctx: ReportContext, design: Design) -> dict[str, Run]:
    names = phrases.design_arms(ctx.scenario, design) if design.contrast else {}
    return {arm: label(name) for arm, name in names.items()}


def _demand(ctx: ReportContext, design: Design, name: str) -> Text:
    """Such as "0.95 that the rate is higher for Treated than for Placebo"."""
    if design.question:
        asked = ctx.scenario.questions[name]
        threshold, event = asked.threshold, question_event(ctx, asked)
    else:
        contrast = ctx.scenario.contrasts[name].with_data(design.given)
        threshold, event = contrast.threshold, contrast_event(ctx, contrast)
    return ctx.say("designs.rule.demand", threshold=rounding.exact(threshold or 0), event=event)


def rule_sentence(ctx: ReportContext, design: Design) -> Text:
    demands = [_demand(ctx, design, name) for name in design.questions + design.contrasts]
    key = "designs.rule.one_arm" if design.question else "designs.rule.two_arms"
    prior = ctx.prior_name(design.prior) if design.question else ""
    return ctx.say(key, demands=listing(demands, len(demands)), prior=prior)


def truth_words(ctx: ReportContext, design: Design, truth: tuple[float, ...]) -> Text:
    """Such as "60% for Treated and 25% for Placebo"."""
    values = [ctx.amounts.brief(value) for value in truth]
    if design.question:
        return runs(values[0])
    return ctx.say("designs.two_truths", in_a=values[0], in_b=values[1], **arms_of(ctx, design))


def truth_cell(ctx: ReportContext, truth: tuple[float, ...]) -> str:
    return " and ".join(map(ctx.amounts.bare.brief, truth))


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


def _mean(ctx: ReportContext, n: float, tau: float, outward: int = 0, bare: bool = False) -> str:
    """The mean of measurements, rounded up (1), down (-1) or to the nearest."""
    noise = float(ctx.family.component.standard_error(Sample.of(n, tau).without_prior()))
    written = ctx.study.get(amounts.of_statistic)
    written = written.bare if bare else written
    return {1: written.up, -1: written.down, 0: written.number}[outward](tau / n, noise)


def outcome_words(ctx: ReportContext, n: float, tau: float) -> Text:
    if ctx.family.discrete:
        return _count(ctx, tau)
    return ctx.say("designs.outcome.mean", statistic=ctx.family.y_words, value=_mean(ctx, n, tau))


def _region_words(ctx: ReportContext, stage: Analysis, region: VerdictRange) -> Text:
    family, n, first, last = ctx.family, stage.sizes[0], region.tau_from, region.tau_to
    opens, closes = first <= stage.possible[0], last >= stage.possible[1]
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


def regions_words(ctx: ReportContext, stage: Analysis, regions: list[VerdictRange]) -> Text:
    """Such as "with at most 1 failure"."""
    return listing([_region_words(ctx, stage, region) for region in regions], len(regions), "or")


def outcome_cell(ctx: ReportContext, n: float, tau: float, outward: int = 0) -> str:
    """For a table whose caption says what is counted or measured."""
    return rounding.exact(tau) if ctx.family.discrete else _mean(ctx, n, tau, outward, bare=True)


def ranges_cell(ctx: ReportContext, stage: Analysis, regions: list[VerdictRange]) -> Text:
    """Such as "9 or more"."""
    cells = []
    for _, _, first, last in regions:
        opens, closes = first <= stage.possible[0], last >= stage.possible[1]
        key = "any" if opens and closes else "at_most" if opens else "at_least" if closes else "between"
        ends = {
            "first": "" if opens and first != last else outcome_cell(ctx, stage.sizes[0], first, 1),
            "last": "" if closes else outcome_cell(ctx, stage.sizes[0], last, -1),
        }
        cells.append(ctx.say(f"designs.cell.{'exactly' if first == last else key}", **ends))
    return listing(cells, len(cells), "or") if cells else ctx.say("designs.cell.never")
