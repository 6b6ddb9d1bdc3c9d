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
    hidden: bool  # some group's verdict is worse than any that the summary gives for the dataset


def overall(study: Study) -> dict[str, Overall]:
    """By question."""
    by_question = {}
    for name, asked in study.scenario.questions.items():
        bounds = [study.answers[prior, name] for prior in study.scenario.units]
        lower = reduce(np.fmin, (each.lower for each in bounds))
        upper = reduce(np.fmax, (each.upper for each in bounds))
        by_question[name] = Overall(lower, upper, verdict(lower, upper, asked.threshold))
    return by_question


def shortfalls(study: Study) -> dict[tuple[str, str], Shortfall]:
    """By (question, dataset), wherever some group falls short."""
    by_key = {}
    for name, answer in study.get(overall).items():
        for dataset, rows in study.rows.groups.items():
            worst_first = rows[np.argsort(answer.lower[rows], kind="stable")]
            verdicts = answer.verdict[worst_first]
            not_met, undecided = (
                worst_first[verdicts == Verdict.NOT_MET],
                worst_first[verdicts == Verdict.UNDECIDED],
            )
            told = {answer.verdict[row] for row in study.rows.leading if study.rows.dataset[row] == dataset}
            if len(not_met) or len(undecided):
                as_bad = {Verdict.NOT_MET} if len(not_met) else {Verdict.NOT_MET, Verdict.UNDECIDED}
                by_key[name, dataset] = Shortfall(not_met, undecided, hidden=not told & as_bad)
    return by_key


def leading_rows(study: Study) -> dict[str, list[int]]:
    """By question, the few rows that a summary has room for. Each verdict that occurs is among them."""
    rows, by_question = study.rows.reported, {}
    for name, answer in study.get(overall).items():
        by_question[name] = [rows[place] for place in telling(answer.verdict[rows].tolist(), 4)]
    return by_question
