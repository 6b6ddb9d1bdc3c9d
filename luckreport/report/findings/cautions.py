"""What a reader must know before trusting the headline. The summary spells it out, and the index lists it.

A new kind is a function here, a line in `_KINDS`, and a table in `sentences/cautions.toml`.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from luckreport.analysis import (
    checks,
    contrasts,
    earlier_studies,
    groups,
    overall,
    reliability,
    trends,
    verdicts,
)
from luckreport.datafiles import EMPTY, OTHER_CASE
from luckreport.datasets.sample import Dataset
from luckreport.families import BaseFamily
from luckreport.families.lifetimes import LifetimeFamily
from luckreport.inference.checks.misfit import LEVEL
from luckreport.priors.robust import RobustPriors
from luckreport.report.blocks import Blocks, Finding, Inline, Run, Text, joined
from luckreport.report.context import Context, ReportContext
from luckreport.report.findings.estimates import shared_value
from luckreport.report.findings.lifetimes import has_unknown_shape
from luckreport.report.findings.questions import shortfall_sentence
from luckreport.report.language import label, listing
from luckreport.wording import amounts, phrases, rounding

_MOST = 5  # of each kind
_MUCH_SKIPPED = 0.1
_FAR_BEYOND = 1.5  # times the longest time in the data


class Caution(NamedTuple):
    text: Text
    brief: Text  # for the index


def caution(ctx: Context, key: str, **slots: Inline) -> Caution:
    """`key` is a table with both sentences."""
    return Caution(ctx.say(f"{key}.text", **slots), ctx.say(f"{key}.brief", **slots))


def of_trend(ctx: Context, data: Run, family: BaseFamily, z: float, p: float) -> Caution:
    key = "cautions.rising" if z > 0 else "cautions.falling"
    if family.discrete and family.parameter.direction < 0:  # they count the wait for an event
        key += "_counts"
    words = {"events": family.event.plural, "parameter": family.parameter.words}
    return caution(ctx, key, data=data, p=rounding.p_value(p, 0), **words)


def of_skipped(ctx: Context, name: Run, data: Dataset, tolerated: Mapping[str, float]) -> Iterator[Caution]:
    """For each reason by which more rows were skipped than are `tolerated`."""
    for reason, most in tolerated.items():
        if (count := data.skipped.get(reason, 0)) > most:
            numbers = {"count": f"{count:,}", "used": f"{data.used:,}"}
            yield caution(ctx, "cautions.skipped_rows", data=name, reason=reason, **numbers)
        elif count and reason == EMPTY and data.skipped_share > _MUCH_SKIPPED:
            share = rounding.percent(np.floor(100 * data.skipped_share) / 100)
            yield caution(ctx, "cautions.skipped_large_rows", data=name, count=f"{count:,}", share=share)


def first_few(ctx: Context, by_kind: Iterable[Iterable[Caution]], most: int) -> list[Caution]:
    listed = []
    for own in map(list, by_kind):
        listed += own[:most]
        if more := own[most:]:
            listed.append(caution(ctx, "cautions.more", count=f"{len(more):,}"))
    return listed


def cautions_finding(texts: list[Text]) -> Blocks:
    if texts:
        yield Finding("Cautions", texts, "warn")


def _failing_groups(ctx: ReportContext) -> Iterator[Caution]:
    for (name, dataset), shortfall in ctx.study.get(verdicts.shortfalls).items():
        if shortfall.hidden:
            question, said = ctx.named("questions", name), shortfall_sentence(ctx, shortfall)
            is_pooled = ctx.study.rows.pooled[dataset] in ctx.study.rows.leading
            yield caution(
                ctx,
                "cautions.failing_groups" if is_pooled else "cautions.failing_beside_arms",
                question=question,
                data=ctx.named("datasets", dataset),
                shortfall=said,
            )


def _reversed_groups(ctx: ReportContext) -> Iterator[Caution]:
    for name, rows in ctx.study.get(contrasts.reversed_groups).items():
        contrast = ctx.named("contrasts", name)
        yield caution(ctx, "cautions.reversed_groups", contrast=contrast, groups=ctx.group_names(rows))


def _misfit(ctx: ReportContext) -> Iterator[Caution]:
    poor = [row for row, _, result in ctx.study.get(checks.model_checks) if result and result.p < LEVEL]
    if poor:
        has_fixed_shape = isinstance(ctx.family, LifetimeFamily) and not has_unknown_shape(ctx)
        data = listing([label(phrases.data_name(ctx.study, row)) for row in poor])
        yield caution(ctx, "cautions.misfit_of_shape" if has_fixed_shape else "cautions.misfit", data=data)


def _trends(ctx: ReportContext) -> Iterator[Caution]:
    """A single group counts only at a level that allows for their number."""
    for name, group, z, p in ctx.study.get(trends.trends):
        for place in [0] if p[0] < LEVEL else np.flatnonzero(p < LEVEL / max(len(p) - 1, 1)):
            data = label(phrases.data_name(ctx.study, ctx.study.rows.of(name, group[place])))
            yield of_trend(ctx, data, ctx.family, z[place], p[place])


def of_extrapolation(
    ctx: Context, data: Inline, family: BaseFamily, longest: float, age: float
) -> Iterator[Caution]:
    """If an answer is about an age far beyond the longest in the data."""
    if age > _FAR_BEYOND * longest:
        written = amounts.Amounts(amounts.unit_of(family, 1))
        times = {"longest": written.up(longest), "age": written.number(age)}
        yield caution(ctx, "cautions.extrapolated", data=data, event=family.event.singular, **times)


def _extrapolation(ctx: ReportContext) -> Iterator[Caution]:
    """With a known shape, the user has vouched for the form of the curve."""
    if not has_unknown_shape(ctx):
        return
    study = ctx.study
    for row, seen in study.get(reliability.observed).items():
        ages = list(study.get(reliability.asked_ages))
        if not ages and ctx.family.y_fixes_parameter and (hull := overall.hull(study, row)):
            ages = [hull.means.lower]
        if row in study.rows.leading:
            yield from of_extrapolation(
                ctx, ctx.row_name(row), ctx.family, seen.longest, max(ages, default=0)
            )


def _unlike_groups(ctx: ReportContext) -> Iterator[Caution]:
    for name, overview in ctx.study.get(groups.overviews).items():
        is_pooled = ctx.study.rows.pooled[name] in ctx.study.rows.leading
        if overview.check and overview.check.p_more < LEVEL and is_pooled:
            shared = shared_value(ctx, overview.component)
            yield caution(ctx, "cautions.unlike_groups", data=ctx.named("datasets", name), shared=shared)


def _skipped_rows(ctx: ReportContext) -> Iterator[Caution]:
    for name, data in ctx.scenario.datasets.items():
        yield from of_skipped(ctx, ctx.named("datasets", name), data, {EMPTY: data.used / 9, OTHER_CASE: 0})


def _similar_groups(ctx: ReportContext) -> Iterator[Caution]:
    for name, names in ctx.study.get(groups.lookalikes).items():
        quoted = listing([f"“{group}”" for group in names])  # they may differ only in spacing
        yield caution(ctx, "cautions.similar_groups", data=ctx.named("datasets", name), groups=quoted)


def _certain_priors(ctx: ReportContext) -> Iterator[Caution]:
    for prior, component, fit in ctx.study.fits():
        y0 = fit.prior.y0
        if y0.lower == y0.upper and y0.lower in ctx.family.y_domain:
            name = [ctx.prior_name(prior), label(f": {component}")] if component else ctx.prior_name(prior)
            yield caution(ctx, "cautions.certain_prior", prior=name, guess=ctx.guesses.between(y0))


def _firm_vague_parts(ctx: ReportContext) -> Iterator[Caution]:
    """The default is worth one event or observation, which is more than some priors are."""
    for name, prior in ctx.scenario.priors.items():
        if not isinstance(prior, RobustPriors) or prior.vague.sd0 > prior.borrowed.sd0.lower:
            continue
        if prior.vague.n0 > prior.borrowed.n0.upper > 0:
            yield caution(ctx, "cautions.firm_vague_part", prior=ctx.prior_name(name))


def _pooled_studies(ctx: ReportContext) -> Iterator[Caution]:
    for prior, claim in ctx.study.get(earlier_studies.overclaims).items():
        sizes = {
            "claimed": ctx.size(rounding.exact(claim.claimed, 4)),
            "worth": ctx.size(rounding.exact(claim.worth, 2)),
        }
        how_much = "" if ctx.family.missing_sd else ctx.say("cautions.pooled_studies.sizes", **sizes)
        yield caution(
            ctx,
            "cautions.pooled_studies",
            prior=ctx.prior_name(prior),
            count=f"{claim.studies:,}",
            sizes=joined([how_much, ctx.say("cautions.pooled_studies.advice")]),
        )


_KINDS = (
    _failing_groups,
    _reversed_groups,
    _misfit,
    _trends,
    _extrapolation,
    _unlike_groups,
    _skipped_rows,
    _similar_groups,
    _certain_priors,
    _firm_vague_parts,
    _pooled_studies,
)


def cautions(ctx: ReportContext) -> list[Caution]:
    return first_few(ctx, (kind(ctx) for kind in _KINDS), _MOST)
