"""The finding on a question."""

from collections.abc import Container

import numpy as np

from luckreport.analysis import verdicts
from luckreport.analysis.verdicts import Shortfall
from luckreport.figures.common import figure_name
from luckreport.inference.verdict import Verdict, verdict
from luckreport.report.blocks import Finding, Text, joined
from luckreport.report.context import ReportContext, worst_tone
from luckreport.report.events import question_event
from luckreport.report.findings import tipping
from luckreport.report.findings.estimates import Estimand, estimate_sentences
from luckreport.report.findings.verdicts import lead, probability_sentence, with_gauge
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.wording import rounding

_ROWS_IN_FULL = 2  # with more datasets, each gets only its verdict and probability


def shortfall_sentence(ctx: ReportContext, shortfall: Shortfall) -> Text:
    """Which groups fare badly."""
    groups = {"not_met": shortfall.not_met, "undecided": shortfall.undecided}
    key = "_and_".join(kind for kind, rows in groups.items() if len(rows))
    said = []
    if key:
        names = {kind: ctx.group_names(rows) for kind, rows in groups.items()}
        said.append(ctx.say(f"questions.groups.{key}", **names))
    if len(shortfall.unanswered):
        said.append(ctx.say("questions.groups.unanswered", groups=ctx.group_names(shortfall.unanswered)))
    return joined(said)


def _sides(ctx: ReportContext, name: str, row: int) -> Text:
    """Where the verdict depends on the prior: which priors take which side."""
    threshold, sides = ctx.scenario.questions[name].threshold, dict[str, list[str]]()
    for prior in ctx.study.rows.priors_of(row):
        bounds = ctx.study.answers[prior, name].take(row)
        sides.setdefault(verdict(bounds.lower, bounds.upper, threshold).item(), []).append(prior)
    names = {kind.value: ctx.prior_names(priors) for kind in Verdict if kind and (priors := sides.get(kind))}
    return ctx.say(f"questions.sides.{'_and_'.join(names)}", **names)


def _row_sentences(ctx: ReportContext, name: str, row: int, in_full: bool) -> Text:
    study, asked, priors = ctx.study, ctx.scenario.questions[name], ctx.study.rows.priors_of(row)
    lower, upper, outcome = (part[row] for part in study.get(verdicts.overall)[name])
    event, has_data = question_event(ctx, asked), row != BEFORE_DATA
    if np.isnan(lower):
        return ctx.say("questions.improper", event=event)
    probability = rounding.probability(lower, upper, asked.threshold)
    said = [probability_sentence(ctx, probability, event, asked.threshold, has_data)]
    if improper := [prior for prior in priors if np.isnan(study.answers[prior, name].lower[row])]:
        said.append(ctx.say("estimates.some_improper", priors=ctx.prior_names(improper)))
    if not has_data:
        return joined(said)
    is_single = len(priors) == 1 and study.fit(priors[0], asked.categories).prior.is_single
    said.insert(0, lead(ctx, outcome, is_single))
    if in_full and outcome == Verdict.UNDECIDED:
        said.append(_sides(ctx, name, row))
    shortfall = study.get(verdicts.shortfalls).get((name, study.rows.dataset[row]))
    if shortfall and not study.rows.group[row]:
        said.append(shortfall_sentence(ctx, shortfall))
    if in_full:
        said.append(tipping.of_question(ctx, name, row, outcome))
    return joined(said)


def estimands_of(ctx: ReportContext, name: str) -> list[Estimand]:
    """What the question is about, if its finding has room for their estimates."""
    asked, rows = ctx.scenario.questions[name], ctx.study.get(verdicts.leading_rows)[name]
    if asked.size is not None or not ctx.has_data or len(rows) > _ROWS_IN_FULL:
        return []
    lower = ctx.study.get(verdicts.overall)[name].lower
    return [Estimand(row, asked.categories) for row in rows if not np.isnan(lower[row])]


def question_tone(ctx: ReportContext, name: str) -> str:
    study = ctx.study
    outcomes = study.get(verdicts.overall)[name].verdict[study.get(verdicts.leading_rows)[name]]
    tone = worst_tone(outcomes) if ctx.has_data else ""
    has_shortfall = any(question == name for question, _ in study.get(verdicts.shortfalls))
    return "warn" if tone == "good" and has_shortfall else tone


def question_finding(ctx: ReportContext, name: str, told: Container[Estimand]) -> Finding:
    """With its estimates, unless an earlier finding has `told` them."""
    rows, paragraphs = ctx.study.get(verdicts.leading_rows)[name], []
    untold = {estimand.row: estimand for estimand in estimands_of(ctx, name) if estimand not in told}
    for row in rows:
        paragraphs.append(ctx.about(row, _row_sentences(ctx, name, row, in_full=len(rows) <= _ROWS_IN_FULL)))
        if row in untold:
            paragraphs.append(ctx.about(row, estimate_sentences(ctx, untold[row])))
    if more := len(ctx.study.rows.reported) - len(rows):
        paragraphs.append(ctx.say("questions.more", count=f"{more:,}"))
    finding = Finding(ctx.scenario.label("questions", name), paragraphs, question_tone(ctx, name))
    return with_gauge(ctx, finding, figure_name("verdict", name))
