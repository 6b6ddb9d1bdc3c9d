"""Datasets that are split into groups: one sorted plot and one table each."""

from luckreport.analysis import checks, groups, verdicts
from luckreport.analysis.groups import Overview
from luckreport.figures.common import figure_name
from luckreport.inference.checks.misfit import LEVEL, Spread
from luckreport.report.blocks import Heading, Inline, Run, Table, paragraph
from luckreport.report.context import (
    ReportContext,
    Section,
    estimate_text,
    graded,
    interval_text,
    table,
    width_of,
)
from luckreport.report.sections.overview import FOREST
from luckreport.wording import phrases, rounding


def _shared(check: Spread | None) -> str:
    if check is None:
        return "The groups have too few data to check whether they could share one parameter."
    least_p = 1 / (check.replicates + 1) if check.replicates else 0.0
    text = (
        f"The variance between groups is {rounding.number(check.ratio, digits=2)} times what one shared "
        f"parameter would give ({rounding.p_value(check.p_more, least_p)})"
    )
    if check.p_more < LEVEL:
        return (
            f"{text}. That is evidence that they do not share one, so a pooled interval may fit none of them."
        )
    return f"{text}, so there is no clear sign that they differ."


def conflict_tallies(ctx: ReportContext, overview: Overview, most: int) -> str:
    """Which groups conflict with which prior, beside what chance gives."""
    said, expected = [], 0.0
    for (prior, component), tally in overview.tallies.items():
        grades = {"strong": tally.strong, "partial": tally.partial}
        parts = [
            f"{grade} in {len(rows):,} ({phrases.group_names(ctx.study, rows)})"
            for grade, rows in grades.items()
            if len(rows)
        ]
        if parts:
            subject = ctx.prior_name(prior) + (f" on {component}" if component else "")
            graded = phrases.counted(tally.graded, "groups")
            said.append(f"Of {graded}, the conflict with {subject} is {' and '.join(parts)}.")
            expected = max(expected, tally.graded * ctx.scenario.alpha)
    if not said:
        return "No group conflicts with its priors." if overview.tallies else ""
    if len(said) > most:
        said[most:] = ["conflict.csv has those with other priors."]
    average = rounding.exact(expected, 2)
    chance = f"Under a prior that is right, the average number of strong conflicts is at most {average}."
    return " ".join([*said, chance] if expected >= 0.5 else said)


def _answer_cell(ctx: ReportContext, name: str, row: int) -> Run:
    lower, upper, outcome = (part[row] for part in ctx.study.get(verdicts.overall)[name])
    text = rounding.probability(lower, upper, ctx.scenario.questions[name].threshold)
    return graded(outcome)._replace(text=f"{text} ({outcome.replace('_', ' ')})" if outcome else text)


def _table(ctx: ReportContext, name: str, overview: Overview, under: str) -> Table:
    study, scenario, rows = ctx.study, ctx.scenario, []
    # Questions on which a group falls short are never those left out.
    shortfalls = study.get(verdicts.shortfalls)
    questions = sorted(scenario.questions, key=lambda question: (question, name) not in shortfalls)[:2]
    pool = [study.rows.pooled[name]] if study.rows.pooled[name] in study.rows.leading else []
    for row in [*overview.shown, *pool]:
        fit = study.primary_fit(row, overview.component)
        cells: list[Inline] = [
            study.rows.group[row] or "All, pooled",
            rounding.exact(fit.sample.n[row], 6),
            rounding.number(fit.mle[row], width_of(fit, row)),
            estimate_text(fit, row),
            interval_text(fit, row),
            graded(fit.grade[row]),
        ]
        rows.append(cells + [_answer_cell(ctx, question, row) for question in questions])
    header = [
        "Group",
        "n",
        "Data alone",
        "Range of posterior means",
        f"Union of {ctx.level} {ctx.interval}s",
        "Conflict",
    ]
    header += [f"Probability: {scenario.label('questions', question)}" for question in questions]
    caption = f"{phrases.parameter_axis(scenario)} under {under}."
    if questions and len(scenario.priors) > 1:
        caption += " Probabilities range over all of a group's priors."
    return table(f"{caption} The CSV tables have every group under each of its priors.", header, rows, 1)


def section(ctx: ReportContext) -> Section:
    study = ctx.study
    if study.rows.groups:
        yield Heading("Groups", "groups")
    for name, overview in study.get(groups.overviews).items():
        figure, count = figure_name("groups", name), len(study.rows.groups[name])
        title = ctx.scenario.label("datasets", name) + (
            f": {overview.component}" if overview.component else ""
        )
        yield Heading(title, figure, 2)
        shared = _shared(study.get(checks.group_checks)[name, overview.component])
        yield paragraph(f"{conflict_tallies(ctx, overview, most=8)} {shared}".strip())
        primary, *others = dict.fromkeys(study.rows.priors_of(row)[0] for row in overview.shown)
        under = "its own primary prior" if others else ctx.prior_name(primary)
        which = "Each group"
        if len(overview.shown) < count:
            which = (
                f"The {len(overview.shown)} most notable of {count:,} groups (the lowest, the highest, and "
                "the first of any that conflict strongly or fail where the pool does not), each"
            )
        marks = FOREST.format(level=ctx.level, interval=ctx.interval, stage="posterior")
        caption = (
            f"{which} under {under}, sorted. {marks} The dashed "
            "line is the estimate from the pooled data alone."
        )
        yield from ctx.figure(
            figure, f"Sorted {ctx.interval} unions of the groups in the next table", caption
        )
        yield _table(ctx, name, overview, "each group's primary prior" if others else under)
