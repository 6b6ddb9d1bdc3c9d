"""A question's answer across all the priors of some data, and the groups that fare worse than their pool."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from luckreport.analysis.shown import telling
from luckreport.analysis.study import Study
from luckreport.inference.verdict import Verdict, verdict
from luckreport.numerics.arrays import Array


class Overall(NamedTuple):
    """One entry per row of the study; nan, or no verdict, where no prior gives a proper distribution."""

    lower: Array
    upper: Array
    verdict: Array


class Shortfall(NamedTuple):
    """The groups of one dataset that do not meet a question's threshold, as rows, the worst first."""

    not_met: Array
    undecided: Array
    unanswered: Array  # their posteriors are all improper
    hidden: bool  # the verdicts that the summary gives for the dataset do not show it


def overall(study: Study) -> dict[str, Overall]:
    """By question."""
    by_question = {}
    for name, asked in study.scenario.questions.items():
        bounds = [study.answers[prior, name] for prior in study.scenario.units]
        lower = reduce(np.fmin, (each.lower for each in bounds))
        upper = reduce(np.fmax, (each.upper for each in bounds))
        by_question[name] = Overall(lower, upper, verdict(lower, upper, asked.threshold))
    return by_question


def _shortfall(study: Study, answer: Overall, dataset: str) -> Shortfall | None:
    rows, pool = study.rows.groups[dataset], study.rows.pooled[dataset]
    if is_split := pool not in study.rows.leading:  # into arms, which the summary gives one by one
        rows = np.setdiff1d(rows, study.rows.leading)
    worst_first = rows[np.argsort(answer.lower[rows], kind="stable")]
    not_met, undecided, unanswered = (
        worst_first[answer.verdict[worst_first] == kind]
        for kind in (Verdict.NOT_MET, Verdict.UNDECIDED, Verdict.NONE)
    )
    if not (len(not_met) or len(undecided) or len(unanswered)):
        return None
    pooled = answer.verdict[pool]
    is_better = pooled == Verdict.MET or (pooled == Verdict.UNDECIDED and len(not_met) > 0)
    return Shortfall(not_met, undecided, unanswered, hidden=is_split or bool(is_better))


def shortfalls(study: Study) -> dict[tuple[str, str], Shortfall]:
    """By (question, dataset), wherever some group falls short of a threshold or has no answer."""
    return {
        (name, dataset): shortfall
        for name, answer in study.get(overall).items()
        for dataset in (study.rows.groups if study.scenario.questions[name].threshold else ())
        if (shortfall := _shortfall(study, answer, dataset))
    }


def leading_rows(study: Study) -> dict[str, list[int]]:
    """By question, the few rows that a summary has room for. Each verdict that occurs is among them."""
    rows, by_question = study.rows.reported, {}
    for name, answer in study.get(overall).items():
        by_question[name] = [rows[place] for place in telling(answer.verdict[rows].tolist(), 4)]
    return by_question
