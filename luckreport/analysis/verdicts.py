"""A question's answer across all the priors of some data, and the groups that fare worse than their pool."""

from typing import NamedTuple

import numpy as np

from luckreport.analysis.study import Study
from luckreport.inference.bounds import verdict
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
    hidden: bool  # the pooled verdict is better than some group's


def overall(study: Study) -> dict[str, Overall]:
    """By question."""
    rows, found = np.arange(len(study.dataset)), {}
    for name, asked in study.scenario.questions.items():
        lower, upper = np.full((2, len(rows)), np.nan)
        for prior in study.scenario.priors:
            bounds, paired = study.answers[prior, name], study.meets(prior, rows)
            np.fmin(lower, bounds.lower, out=lower, where=paired)
            np.fmax(upper, bounds.upper, out=upper, where=paired)
        found[name] = Overall(lower, upper, verdict(lower, upper, asked.threshold))
    return found


def shortfalls(study: Study) -> dict[tuple[str, str], Shortfall]:
    """By (question, dataset), wherever some group falls short."""
    found = {}
    for name, answer in study.get(overall).items():
        for dataset, rows in study.groups.items():
            worst_first = rows[np.argsort(answer.lower[rows], kind="stable")]
            verdicts = answer.verdict[worst_first]
            not_met, undecided = worst_first[verdicts == "not_met"], worst_first[verdicts == "undecided"]
            pooled = answer.verdict[study.pooled[dataset]]
            if len(not_met) or len(undecided):
                hidden = pooled == "met" or (pooled == "undecided" and len(not_met) > 0)
                found[name, dataset] = Shortfall(not_met, undecided, bool(hidden))
    return found
