"""The little that the index and the comparisons need to know about a scenario."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from luckreport.analysis import contrasts, verdicts
from luckreport.figures.bars import Bar
from luckreport.figures.ranges import posterior_bar
from luckreport.inference.conflict import Grade
from luckreport.report.cautions import cautions
from luckreport.report.context import MOST_ROWS, ReportContext, estimate_text, interval_text
from luckreport.report.sections.contrasts import contrast_probability, contrast_sentence
from luckreport.report.sections.findings import answer_sentence
from luckreport.report.sections.questions import shortfall_words
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.wording import phrases, rounding
from luckreport.wording.styles import style_of


class Line(NamedTuple):
    """One prior with one dataset."""

    case: str
    bar: Bar
    mean: str
    union: str
    grade: str


class Headline(NamedTuple):
    """A question or contrast, across all priors."""

    label: str
    event: str  # in words, which is how two scenarios are seen to ask the same
    case: str
    probability: str
    threshold: float | None
    verdict: str
    qualified: bool  # without its case, the verdict would be taken for more than it is
    exception: str = ""  # continues the verdict, where groups fare worse than their pool


@dataclass
class Summary:
    id: str
    title: str
    error: str = ""
    family: str = ""
    axis: str = ""
    level: str = ""
    interval: str = ""
    finding: str = ""
    grade: str = ""  # the worst, of the datasets as a whole
    cautions: list[str] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    outcomes: list[Headline] = field(default_factory=list)


def _exception(ctx: ReportContext, name: str, row: int) -> str:
    shortfall = ctx.study.get(verdicts.shortfalls).get((name, ctx.study.rows.dataset[row]))
    return f", but it {shortfall_words(ctx, shortfall)}" if shortfall and shortfall.hidden else ""


def _question_outcomes(ctx: ReportContext, name: str) -> list[Headline]:
    study, asked = ctx.study, ctx.scenario.questions[name]
    answer, rows = study.get(verdicts.overall)[name], study.rows.reported
    return [
        Headline(
            label=ctx.scenario.label("questions", name),
            event=phrases.question_words(ctx.scenario, asked),
            case=phrases.row_name(study, row),
            probability=rounding.probability(answer.lower[row], answer.upper[row], asked.threshold),
            threshold=asked.threshold,
            verdict=str(answer.verdict[row]),
            qualified=len(rows) > 1 or row == BEFORE_DATA or study.rows.dataset[row] in study.rows.groups,
            exception=_exception(ctx, name, row),
        )
        for row in (rows[place] for place in phrases.telling(answer.verdict[rows].tolist(), 10))
    ]


def _contrast_outcome(ctx: ReportContext, name: str) -> Headline:
    contrast = ctx.scenario.contrasts[name]
    return Headline(
        label=ctx.scenario.label("contrasts", name),
        event=phrases.contrast_words(ctx.scenario, contrast),
        case="" if contrast.has_data else phrases.NO_DATA_YET,
        probability=contrast_probability(ctx, name),
        threshold=contrast.threshold,
        verdict=ctx.study.get(contrasts.answers)[name].verdict.value,
        qualified=not contrast.has_data,
    )


@np.errstate(all="ignore")
def summarise(ctx: ReportContext) -> Summary:
    study, scenario, order = ctx.study, ctx.scenario, list(ctx.scenario.priors)
    lines = [
        Line(
            phrases.case_name(study, case),
            posterior_bar(ctx.prior_name(prior), style_of(order.index(prior)), fit, case.row),
            *(
                estimate_text(fit, case.row),
                interval_text(fit, case.row),
                str(fit.grade[case.row]) if case.has_data else "",
            ),
        )
        for _, fit, case, prior in ctx.pairs(study.cases[:MOST_ROWS])
    ]
    grades = {str(fit.grade[case.row]) for _, fit, case, _ in ctx.pairs() if case.has_data}
    grade = next((grade for grade in (Grade.STRONG, Grade.PARTIAL, Grade.NONE) if grade in grades), "")
    finding = f"{phrases.case_name(study, study.cases[0])}. {answer_sentence(ctx, study.cases[0])}"
    if scenario.contrasts:
        finding = contrast_sentence(ctx, next(iter(scenario.contrasts)))
    outcomes = [outcome for name in scenario.questions for outcome in _question_outcomes(ctx, name)]
    outcomes += [_contrast_outcome(ctx, name) for name in scenario.contrasts]
    return Summary(
        scenario.id,
        scenario.title,
        family=ctx.family.name,
        axis=phrases.parameter_axis(scenario),
        level=ctx.level,
        interval=ctx.interval,
        finding=finding,
        grade=str(grade),
        cautions=[caution.brief for caution in cautions(ctx)],
        lines=lines,
        outcomes=outcomes,
    )
