"""What a reader must know before trusting the headline. The summary spells it out, and the index lists it.

A new kind is a function here, a line in `_KINDS`, and a table in `sentences/cautions.toml`.
"""

from collections.abc import Iterator
from typing import NamedTuple

from luckreport.analysis import checks, contrasts, earlier_studies, groups, verdicts
from luckreport.datafiles import EMPTY, OTHER_CASE
from luckreport.inference.checks.misfit import LEVEL
from luckreport.report.blocks import Inline, Run, Text, joined
from luckreport.report.context import ReportContext
from luckreport.report.findings.questions import shortfall_sentence
from luckreport.report.language import label, listing
from luckreport.wording import phrases, rounding

_MOST = 5  # of each kind


class Caution(NamedTuple):
    text: Text
    brief: Text  # for the index


def _caution(ctx: ReportContext, kind: str, **slots: Inline) -> Caution:
    return Caution(ctx.say(f"cautions.{kind}.text", **slots), ctx.say(f"cautions.{kind}.brief", **slots))


def _dataset(ctx: ReportContext, name: str) -> Run:
    return label(ctx.scenario.label("datasets", name))


def _failing_groups(ctx: ReportContext) -> Iterator[Caution]:
    for (name, dataset), shortfall in ctx.study.get(verdicts.shortfalls).items():
        if shortfall.hidden:
            question, said = label(ctx.scenario.label("questions", name)), shortfall_sentence(ctx, shortfall)
            yield _caution(
                ctx, "failing_groups", question=question, data=_dataset(ctx, dataset), shortfall=said
            )


def _reversed_groups(ctx: ReportContext) -> Iterator[Caution]:
    for name, rows in ctx.study.get(contrasts.reversed_groups).items():
        contrast = label(ctx.scenario.label("contrasts", name))
        yield _caution(ctx, "reversed_groups", contrast=contrast, groups=ctx.group_names(rows))


def _misfit(ctx: ReportContext) -> Iterator[Caution]:
    poor = [row for row, _, result in ctx.study.get(checks.model_checks) if result and result.p < LEVEL]
    if poor:
        yield _caution(
            ctx, "misfit", data=listing([label(phrases.data_name(ctx.study, row)) for row in poor])
        )


def _unlike_groups(ctx: ReportContext) -> Iterator[Caution]:
    for name, overview in ctx.study.get(groups.overviews).items():
        check = ctx.study.get(checks.group_checks)[name, overview.component]
        if check and check.p_more < LEVEL and ctx.study.rows.pooled[name] in ctx.study.rows.leading:
            yield _caution(ctx, "unlike_groups", data=_dataset(ctx, name))


def _skipped_rows(ctx: ReportContext) -> Iterator[Caution]:
    for name, data in ctx.scenario.datasets.items():
        for reason, tolerated in ((EMPTY, data.used / 9), (OTHER_CASE, 0)):
            if (count := data.skipped.get(reason, 0)) > tolerated:
                numbers = {"count": f"{count:,}", "used": f"{data.used:,}"}
                yield _caution(ctx, "skipped_rows", data=_dataset(ctx, name), reason=reason, **numbers)


def _similar_groups(ctx: ReportContext) -> Iterator[Caution]:
    for name, names in ctx.study.get(groups.lookalikes).items():
        quoted = listing([f"“{group}”" for group in names])  # they may differ only in spacing
        yield _caution(ctx, "similar_groups", data=_dataset(ctx, name), groups=quoted)


def _certain_priors(ctx: ReportContext) -> Iterator[Caution]:
    for prior, component, fit in ctx.study.fits():
        y0 = fit.prior.y0
        if y0.lower == y0.upper and y0.lower in ctx.family.y_domain:
            name = [ctx.prior_name(prior), label(f": {component}")] if component else ctx.prior_name(prior)
            yield _caution(ctx, "certain_prior", prior=name, guess=ctx.guesses.between(y0))


def _pooled_studies(ctx: ReportContext) -> Iterator[Caution]:
    for prior, claim in ctx.study.get(earlier_studies.overclaims).items():
        sizes = {
            "claimed": ctx.size(rounding.exact(claim.claimed, 4)),
            "worth": ctx.size(rounding.exact(claim.worth, 2)),
        }
        how_much = "" if ctx.family.missing_sd else ctx.say("cautions.pooled_studies.sizes", **sizes)
        yield _caution(
            ctx,
            "pooled_studies",
            prior=ctx.prior_name(prior),
            count=f"{claim.studies:,}",
            sizes=joined([how_much, ctx.say("cautions.pooled_studies.advice")]),
        )


_KINDS = (
    _failing_groups,
    _reversed_groups,
    _misfit,
    _unlike_groups,
    _skipped_rows,
    _similar_groups,
    _certain_priors,
    _pooled_studies,
)


def cautions(ctx: ReportContext) -> list[Caution]:
    listed = []
    for kind in _KINDS:
        own = list(kind(ctx))
        listed += own[:_MOST]
        if more := own[_MOST:]:
            listed.append(_caution(ctx, "more", count=f"{len(more):,}"))
    return listed
