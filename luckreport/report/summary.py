"""The little that the index and the comparisons need to know about a scenario."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from luckreport.analysis import contrasts
from luckreport.figures.bars import Bar
from luckreport.figures.ranges import posterior_bar
from luckreport.inference.bounds import verdict
from luckreport.report.material import MOST_ROWS, Material, estimate_text, interval_text
from luckreport.report.sections.contrasts import contrast_sentence
from luckreport.report.sections.findings import answer_sentence
from luckreport.report.sections.questions import overall
from luckreport.wording import phrases, rounding
from luckreport.wording.styles import style_of


class Line(NamedTuple):
    """One prior with one dataset."""

    case: str
    bar: Bar
    mean: str
    hdi: str
    grade: str


class Outcome(NamedTuple):
    """A question or contrast, across all priors."""

    label: str
    event: str  # in words, which is how two scenarios are seen to ask the same
    case: str
    probability: str
    threshold: float | None
    verdict: str


@dataclass
class Summary:
    id: str
    title: str
    error: str = ""
    family: str = ""
    axis: str = ""
    level: str = ""
    finding: str = ""
    grade: str = ""
    lines: list[Line] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)


def _outcomes(m: Material) -> list[Outcome]:
    study, scenario, found = m.study, m.scenario, []
    for name, asked in scenario.questions.items():
        for row in list(study.pooled.values())[:10] or [0]:
            lower, upper, *_ = overall(m, name, row)
            words = (
                scenario.label("questions", name),
                phrases.question_words(scenario, asked),
                phrases.row_name(study, row),
            )
            found.append(
                Outcome(
                    *words,
                    rounding.probability(lower, upper, asked.threshold),
                    asked.threshold,
                    str(verdict(lower, upper, asked.threshold)),
                )
            )
    for name, answer in study.get(contrasts.answers).items():
        contrast = scenario.contrasts[name]
        value = rounding.probability(answer.probability[0], answer.probability[1], contrast.threshold)
        found.append(
            Outcome(
                scenario.label("contrasts", name),
                phrases.contrast_words(scenario, contrast),
                "",
                value,
                contrast.threshold,
                answer.verdict,
            )
        )
    return found


@np.errstate(all="ignore")
def summarise(m: Material) -> Summary:
    study, scenario, order = m.study, m.scenario, list(m.scenario.priors)
    lines = [
        Line(
            phrases.case_name(study, case),
            posterior_bar(m.prior_name(prior), style_of(order.index(prior)), fit, case.row),
            *(
                estimate_text(fit, case.row),
                interval_text(fit, case.row),
                str(fit.conflict.grade[case.row]) if case.row else "",
            ),
        )
        for _, fit, case, prior in m.pairs(study.cases[:MOST_ROWS])
    ]
    grades = {str(grade) for *_, fit in study.fits() for grade in np.unique(fit.conflict.grade[1:])}
    spreads = [fit.spread_conflict for *_, fit in study.fits() if fit.spread_conflict]
    grades |= {str(grade) for spread in spreads for grade in np.unique(spread.grade[1:])}
    grade = next((grade for grade in ("strong", "mild", "none") if grade in grades), "")
    finding = f"{phrases.case_name(study, study.cases[0])}. {answer_sentence(m, study.cases[0])}"
    if scenario.contrasts:
        finding = contrast_sentence(m, next(iter(scenario.contrasts)))
    axis = phrases.parameter_axis(scenario)
    return Summary(
        scenario.id, scenario.title, "", m.family.name, axis, m.level, finding, grade, lines, _outcomes(m)
    )
