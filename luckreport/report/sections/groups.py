"""Datasets that are split into groups: one sorted plot and one table each."""

from dataclasses import replace

import numpy as np

from luckreport.analysis import groups, verdicts
from luckreport.analysis.groups import Overview
from luckreport.figures.common import figure_name
from luckreport.inference.checks.misfit import LEVEL
from luckreport.numerics.arrays import Array
from luckreport.report.blocks import Blocks, Inline, Run, Table, Text, joined, paragraph, section
from luckreport.report.context import ReportContext, graded, table, width_of
from luckreport.report.findings.conflict import group_tallies
from luckreport.report.findings.estimates import shared_value
from luckreport.wording import phrases, rounding


def _shared(ctx: ReportContext, overview: Overview) -> Text:
    shared = shared_value(ctx, overview.component)
    if (check := overview.check) is None:
        return ctx.say("checks.groups.too_few", shared=shared)
    least_p = 1 / (check.replicates + 1) if check.replicates else 0.0
    key = "checks.groups.differ" if check.p_more < LEVEL else "checks.groups.alike"
    return ctx.say(
        key,
        shared=shared,
        ratio=rounding.number(check.ratio, digits=2),
        p=rounding.p_value(check.p_more, least_p),
    )


def _answer_cell(ctx: ReportContext, name: str, row: int) -> Run:
    lower, upper, outcome = (part[row] for part in ctx.study.get(verdicts.overall)[name])
    text = rounding.probability(lower, upper, ctx.scenario.questions[name].threshold)
    return graded(outcome)._replace(text=f"{text} ({phrases.VERDICTS[outcome]})" if outcome else text)


def _covered(ctx: ReportContext, question: str, rows: Array) -> Text:
    """Which priors the probabilities of these groups cover."""
    study, improper = ctx.study, {}
    for prior in study.scenario.units:
        own = study.rows.updating(prior, rows)
        if len(without := own[np.isnan(study.answers[prior, question].lower[own])]):
            improper[prior] = without
    if not improper:
        return ctx.say("checks.groups.probabilities")
    groups = ctx.group_names(np.unique(np.concatenate([*improper.values()])))
    return ctx.say("checks.groups.proper_probabilities", priors=ctx.prior_names(improper), groups=groups)


def _table(ctx: ReportContext, name: str, overview: Overview, under: Inline) -> Table:
    study, scenario, rows = ctx.study, ctx.scenario, []
    # Questions on which a group falls short are never those left out.
    shortfalls = study.get(verdicts.shortfalls)
    questions = sorted(scenario.questions, key=lambda question: (question, name) not in shortfalls)[:2]
    pool = [study.rows.pooled[name]] if study.rows.pooled[name] in study.rows.leading else []
    for row in [*overview.shown, *pool]:
        fit = study.primary_fit(row, overview.component)
        cells: list[Inline] = [
            study.rows.group[row] or "All, pooled",
            "" if ctx.family.missing_sd else rounding.exact(fit.sample.n[row], 6),
            ctx.amounts.bare.number(fit.mle[row], width_of(fit, row)),
            ctx.estimate_text(fit, row),
            ctx.interval_text(fit, row),
            graded(fit.grade[row]),
        ]
        rows.append(cells + [_answer_cell(ctx, question, row) for question in questions])
    header = [
        "Group",
        phrases.capital(ctx.family.n_words),
        "Data alone",
        "Estimate",
        f"{ctx.level} {ctx.interval}",
        "Conflict",
    ]
    header += [f"Probability: {scenario.label('questions', question)}" for question in questions]
    caption = [ctx.say("checks.groups.table", under=under)]
    if questions and len(scenario.priors) > 1:
        caption.append(_covered(ctx, questions[0], overview.shown))
    return table(joined(caption), header, rows, 1, "intervals.csv")


def _blocks(ctx: ReportContext, name: str, overview: Overview) -> Blocks:
    study, count = ctx.study, len(ctx.study.rows.groups[name])
    shared = _shared(ctx, overview)
    yield paragraph(group_tallies(ctx, overview, most=8), shared)
    primary, *others = dict.fromkeys(study.rows.priors_of(row)[0] for row in overview.shown)
    under = ctx.say("checks.groups.own_priors") if others else ctx.prior_name(primary)
    key = "checks.groups.notable" if len(overview.shown) < count else "checks.groups.each"
    which = ctx.say(key, shown=str(len(overview.shown)), count=f"{count:,}")
    for figure in ctx.figure(figure_name("groups", name), "groups", "", which=which, under=under):
        yield replace(figure, source="intervals.csv")
    yield _table(ctx, name, overview, under)


def blocks(ctx: ReportContext) -> Blocks:
    for name, overview in ctx.study.get(groups.overviews).items():
        title = ": ".join(
            filter(None, [f"Groups in {ctx.scenario.label('datasets', name)}", overview.component])
        )
        yield from section(title, figure_name("groups", name), _blocks(ctx, name, overview))
