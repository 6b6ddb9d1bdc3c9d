"""What a reader must know before trusting the headline. The findings spell it out, and the index lists it."""

from collections.abc import Iterator
from typing import NamedTuple

from luckreport.analysis import checks, contrasts, groups, verdicts
from luckreport.datafiles import EMPTY, OTHER_CASE
from luckreport.inference.checks.misfit import LEVEL
from luckreport.report.context import ReportContext
from luckreport.report.sections.groups import conflict_tallies
from luckreport.report.sections.questions import shortfall_words
from luckreport.wording import phrases

_MOST = 5  # of each kind


class Caution(NamedTuple):
    lead: str
    text: str
    brief: str  # for the index


def _failing_groups(ctx: ReportContext) -> Iterator[Caution]:
    for (name, dataset), shortfall in ctx.study.get(verdicts.shortfalls).items():
        if shortfall.hidden:
            question, data = ctx.scenario.label("questions", name), ctx.scenario.label("datasets", dataset)
            where, count = shortfall_words(ctx, shortfall), len(ctx.study.rows.groups[dataset])
            text = f"Among the {count:,} groups in {data}, the verdict on “{question}” {where}."
            yield Caution("The pool does not speak for every group", text, f"“{question}” {where}.")


def _reversed_groups(ctx: ReportContext) -> Iterator[Caution]:
    for name, rows in ctx.study.get(contrasts.reversed_groups).items():
        label, names = ctx.scenario.label("contrasts", name), phrases.group_names(ctx.study, rows)
        brief = f"“{label}” is met for the pooled arms, but the data of {names} alone point the other way."
        text = f"{brief} In a small group that can be chance; a contrast of its two arms would tell."
        yield Caution("The pool does not speak for every group", text, brief)


def _misfit(ctx: ReportContext) -> Iterator[Caution]:
    poor = [row for row, _, result in ctx.study.get(checks.model_checks) if result and result.p < LEVEL]
    if poor:
        names = phrases.listing([phrases.data_name(ctx.study, row) for row in poor])
        brief = f"The {ctx.family.name} family fits {names} badly"
        yield Caution(
            "Model fit", f"{brief}, whatever the prior. Read these bounds with caution.", f"{brief}."
        )


def _groups(ctx: ReportContext) -> Iterator[Caution]:
    for name, overview in ctx.study.get(groups.overviews).items():
        said, brief = [], []
        conflicting = [row for tally in overview.tallies.values() for row in (*tally.strong, *tally.partial)]
        if conflicting := [row for row in dict.fromkeys(conflicting) if row not in ctx.study.rows.leading]:
            said.append(conflict_tallies(ctx, overview, most=2))
            brief.append(f"Conflict with a prior in {phrases.group_names(ctx.study, conflicting)}.")
        check = ctx.study.get(checks.group_checks)[name, overview.component]
        if check and check.p_more < LEVEL and ctx.study.rows.pooled[name] in ctx.study.rows.leading:
            said.append("There is evidence that the groups differ, so one pooled result can mislead.")
            brief.append("The groups seem to differ.")
        if said:
            yield Caution(
                f"Groups in {ctx.scenario.label('datasets', name)}", " ".join(said), " ".join(brief)
            )


def _skipped_rows(ctx: ReportContext) -> Iterator[Caution]:
    for name, data in ctx.scenario.datasets.items():
        for reason, tolerated in ((EMPTY, data.used / 9), (OTHER_CASE, 0)):
            if (count := data.skipped.get(reason, 0)) > tolerated:
                label = ctx.scenario.label("datasets", name)
                text = f"{label}: {count:,} ({reason}), against {data.used:,} used."
                yield Caution("Skipped rows", text, f"{phrases.counted(count, 'rows')} of {label} skipped.")


def _similar_groups(ctx: ReportContext) -> Iterator[Caution]:
    for name, names in ctx.study.get(groups.lookalikes).items():
        quoted = phrases.listing([f"“{group}”" for group in names])
        text = f"{ctx.scenario.label('datasets', name)} has {quoted} as separate groups."
        yield Caution("Similar groups", text, text)


def _certain_priors(ctx: ReportContext) -> Iterator[Caution]:
    for prior, component, fit in ctx.study.fits():
        if fit.prior.y0.lower == fit.prior.y0.upper and fit.prior.y0.lower in ctx.family.y_domain:
            place = f"y₀ = {fit.prior.y0.lower:g}" + (f" for {component}" if component else "")
            text = f"{ctx.prior_name(prior)} has only {place}, which claims certainty before any data."
            yield Caution("A prior at the edge", text, f"{ctx.prior_name(prior)} claims certainty.")


_KINDS = (
    _failing_groups,
    _reversed_groups,
    _misfit,
    _groups,
    _skipped_rows,
    _similar_groups,
    _certain_priors,
)


def cautions(ctx: ReportContext) -> list[Caution]:
    listed = []
    for kind in _KINDS:
        own = list(kind(ctx))
        listed += own[:_MOST]
        if more := own[_MOST:]:
            text = f"There {'is 1' if len(more) == 1 else f'are {len(more):,}'} more of this kind."
            listed.append(Caution(more[0].lead, text, text))
    return listed
