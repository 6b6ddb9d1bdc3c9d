"""A sentence, a figure and a table for each question."""

import numpy as np

from luckreport.analysis import verdicts
from luckreport.analysis.verdicts import Shortfall
from luckreport.figures.common import figure_name
from luckreport.inference.verdict import Verdict, verdict
from luckreport.report.blocks import Heading, Table, paragraph
from luckreport.report.context import ReportContext, Section, graded, member_words, table
from luckreport.report.sections.tipping import discount_sentences, tipping_blocks
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.search.bounds import Member
from luckreport.wording import phrases, rounding


def threshold_words(outcome: str, threshold: float | None, below: str, above: str) -> str:
    """Completes a sentence. `below` and `above` name a prior on each side."""
    if not outcome or threshold is None:
        return ""
    needed = rounding.exact(threshold)
    if outcome == Verdict.UNDECIDED:
        return f". The answer depends on the prior: it reaches {needed} under {above}, but not under {below}"
    return f", so the threshold of {needed} is {phrases.VERDICTS[outcome]}"


def _attaining(ctx: ReportContext, name: str, row: int) -> tuple[str, str]:
    """The priors that give the lowest and the highest probability, in words."""
    bounds = {prior: ctx.study.answers[prior, name].take(row) for prior in ctx.study.rows.priors_of(row)}
    proper = [prior for prior in bounds if not np.isnan(bounds[prior].lower)]
    low = min(proper, key=lambda prior: float(bounds[prior].lower))
    high = max(proper, key=lambda prior: float(bounds[prior].upper))

    def words(prior: str, member: Member) -> str:
        own = ctx.study.fit(prior, ctx.scenario.questions[name].categories).prior
        return ctx.prior_name(prior) + ("" if own.is_single else f" at {member_words(member, own)}")

    return words(low, bounds[low].lower_at), words(high, bounds[high].upper_at)


def probability_words(value: str) -> str:
    return f"ranges from {value}" if " to " in value else f"is {value}"


def shortfall_words(ctx: ReportContext, shortfall: Shortfall) -> str:
    """Such as: is not met for “D”, and depends on the prior for “B” and “C”."""
    kinds = {"is not met": shortfall.not_met, "depends on the prior": shortfall.undecided}
    parts = [
        f"{words} for {phrases.group_names(ctx.study, rows)}" for words, rows in kinds.items() if len(rows)
    ]
    return ", and ".join(parts)


def _answer(ctx: ReportContext, name: str, row: int) -> str:
    """What follows "the probability that…"."""
    asked, priors = ctx.scenario.questions[name], ctx.study.rows.priors_of(row)
    lower, upper, outcome = (part[row] for part in ctx.study.get(verdicts.overall)[name])
    if np.isnan(lower):
        return "does not exist, since the distribution is improper"
    across = ""
    if any(np.isnan(ctx.study.answers[prior, name].lower[row]) for prior in priors):
        across = " across the priors that give a proper distribution"
    elif len(priors) < len(ctx.scenario.priors):
        across = f" under {phrases.listing([ctx.prior_name(prior) for prior in priors])}"
    elif len(priors) > 1:
        across = " across all priors"
    value = probability_words(rounding.probability(lower, upper, asked.threshold))
    return value + across + threshold_words(outcome, asked.threshold, *_attaining(ctx, name, row))


def question_sentence(ctx: ReportContext, name: str, most: int = 2) -> str:
    study, asked, parts = ctx.study, ctx.scenario.questions[name], list[str]()
    rows, outcomes = study.rows.reported, study.get(verdicts.overall)[name].verdict
    # A dataset with another verdict is never among those left out.
    shown = [rows[place] for place in phrases.telling(outcomes[rows].tolist(), most)]
    for row in shown:
        subject = f"the probability that {phrases.question_words(ctx.scenario, asked)}"
        if parts:
            subject = "the probability"
        if row == BEFORE_DATA:
            subject = f"before any data, {subject}"
        elif len(rows) > 1 or study.rows.groups:
            subject = f"for {phrases.row_name(study, row)}, {subject}"
        text = phrases.capital(f"{subject} {_answer(ctx, name, row)}.")
        shortfall = study.get(verdicts.shortfalls).get((name, study.rows.dataset[row]))
        if shortfall and not study.rows.group[row]:
            text += f" Group by group, the verdict {shortfall_words(ctx, shortfall)}."
        parts.append(text + discount_sentences(ctx, name, row))
    if len(rows) > len(shown):
        parts.append(f"Its table has {len(rows) - len(shown):,} more.")
    return " ".join(parts)


def _table(ctx: ReportContext, name: str) -> Table:
    study, asked, rows = ctx.study, ctx.scenario.questions[name], []
    for names, case, prior in ctx.by_dataset():
        bounds, own = study.answers[prior, name], study.fit(prior, asked.categories).prior
        before, after = bounds.take(BEFORE_DATA), bounds.take(case.row)
        cells = [*names, rounding.probability(before.lower, before.upper) if case.has_data else ""]
        cells += [rounding.probability(after.lower, after.upper, asked.threshold)]
        cells += [
            "" if own.is_single else member_words(member, own) for member in (after.lower_at, after.upper_at)
        ]
        rows.append([*cells, graded(str(verdict(after.lower, after.upper, asked.threshold)))])
    verdict_at = f"Verdict at {rounding.exact(asked.threshold or 0)}"
    header = ["Data", "Prior", "Before data", "Probability", "Lowest at", "Highest at", verdict_at]
    return table(
        f"Lower and upper probability that {phrases.question_words(ctx.scenario, asked)}.", header, rows
    )


def section(ctx: ReportContext) -> Section:
    if ctx.scenario.questions:
        yield Heading("Questions", "questions")
    for name, asked in ctx.scenario.questions.items():
        figure = figure_name("question", name)
        about = "the parameter"
        caption = "Each bar runs from the lower to the upper probability; a marker is a single prior."
        if asked.size is not None:
            about = "future data, not the parameter"
            caption = (
                "Predictive distributions, with the event shaded. For a set, the two members that give its "
                "lower and upper probability are drawn (predictive.csv)."
            )
        yield Heading(ctx.scenario.label("questions", name), figure, 2)
        yield paragraph(f"This is about {about}. {question_sentence(ctx, name, 3)}")
        yield from ctx.note("questions", name)
        yield from ctx.figure(
            figure, f"The probability that {phrases.question_words(ctx.scenario, asked)}", caption
        )
        yield _table(ctx, name)
        yield from tipping_blocks(ctx, name)
