"""Sentences about lifetimes that are kept whole, and about an unknown Weibull shape."""

import math

import numpy as np

from luckreport.analysis import shapes
from luckreport.analysis.fit import Fit
from luckreport.families.lifetimes import RecordedLifetimes
from luckreport.families.words import Noun, Words
from luckreport.numerics.weibull.members import ShapePrior
from luckreport.priors.sets import PriorSet
from luckreport.priors.shape import ShapePriors
from luckreport.report.blocks import Text, joined
from luckreport.report.context import ReportContext
from luckreport.wording import rounding


def record_words(ctx: ReportContext, family: RecordedLifetimes, name: str) -> Text:
    """Such as "6 failures among 1,703 units"."""
    data, row = ctx.scenario.datasets[name], ctx.study.rows.pooled[name]
    sample, facts = data.pooled.take(0), family.records.facts
    record = int(sample.ss)
    noun = Noun.of("unit") if family.observation == Words.observation else family.observation
    size, units = ctx.size(rounding.exact(sample.n, 7)), noun.after(rounding.exact(facts.units[record], 15))
    key = "size"
    if facts.inspected[record]:
        key = "partly_inspected" if facts.exact[record] else "inspected"
    said = ctx.say(f"lifetimes.data.{key}", size=size, units=units)
    if not np.isfinite(mle := ctx.study.fit(ctx.study.shown.priors[0]).mle[row]):
        return said
    return ctx.say("lifetimes.data.estimate", data=said, estimate=ctx.amounts.number(mle))


def shape_prior_words(ctx: ReportContext, shape: ShapePrior) -> Text:
    is_flat = math.isinf(shape.sigma)
    ends = shape[:2] if is_flat else shape.quantile(np.array([0.05, 0.95]))
    lower, upper = (rounding.exact(end, 7 if is_flat else 3) for end in ends)
    return ctx.say(f"lifetimes.prior.{'between' if is_flat else 'lognormal'}", lower=lower, upper=upper)


def assumed_side(prior: PriorSet) -> str:
    """The side of 1 to which a prior confines the shape, so that the data have no say in it; or nothing."""
    assert isinstance(prior, ShapePriors)
    return "above" if prior.shape.lower >= 1 else "below" if prior.shape.upper <= 1 else ""


def shape_sentences(ctx: ReportContext, row: int) -> Text:
    """Over all the priors of a row's data."""
    every = ctx.study.get(shapes.shapes)
    if not (own := [every[prior, row] for prior in ctx.study.rows.priors_of(row) if (prior, row) in every]):
        return []
    median, central, wear_out = (
        (min(bounds.lower for bounds in column), max(bounds.upper for bounds in column))
        for column in zip(*own, strict=True)
    )
    estimate = rounding.span(*median, central[1] - central[0])
    said = ctx.say("lifetimes.shape.estimate", estimate=estimate, range=rounding.span(*central))
    sides = {assumed_side(ctx.scenario.priors[prior]) for prior in ctx.study.rows.priors_of(row)}
    key = f"assumed_{sides.pop()}" if sides in ({"above"}, {"below"}) else "wear_out"
    ageing = ctx.say(f"lifetimes.shape.{key}", probability=rounding.probability(*wear_out))
    return joined([said if ctx.family.y_fixes_parameter else "", ageing])


def shape_conflict(ctx: ReportContext, fit: Fit, row: int) -> Text:
    """Nothing, unless the data contradict what the prior believes of the shape."""
    if not fit.shape_tail[row] < ctx.scenario.alpha:
        return []
    assert isinstance(fit.family, RecordedLifetimes)
    seen, _ = fit.family.best_fit(fit.sample.take(row).without_prior())
    return ctx.say(
        "lifetimes.conflict.shape" if np.isfinite(seen) else "lifetimes.conflict.shape_without_best",
        seen=rounding.number(seen),
        chance=rounding.probability(fit.shape_tail[row], threshold=ctx.scenario.alpha),
    )


def has_inspections(ctx: ReportContext) -> bool:
    return isinstance(ctx.family, RecordedLifetimes) and bool(ctx.family.records.facts.inspected.any())


def has_unknown_shape(ctx: ReportContext) -> bool:
    return isinstance(ctx.family, RecordedLifetimes) and math.isnan(ctx.family.known_shape_value)
