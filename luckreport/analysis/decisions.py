"""Verdicts, each seen as depending on one prior, so that another can be put in its place."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from luckreport.analysis import contrasts
from luckreport.analysis.fit import Fit
from luckreport.analysis.records import Keys
from luckreport.analysis.study import Study
from luckreport.inference.verdict import Verdict, verdict
from luckreport.numerics.arrays import Array, Values, array
from luckreport.priors.region import Rectangle
from luckreport.priors.sets import PriorSet
from luckreport.scenario.items import Contrast, Question
from luckreport.scenario.rows import BEFORE_DATA
from luckreport.search.bounds import Member


class Decision(NamedTuple):
    name: str  # of the question or contrast
    arm: str  # empty for a question
    prior: str
    row: int
    rule: Question | Contrast
    verdict: Verdict

    @property
    def categories(self) -> tuple[int, ...]:
        return self.rule.categories if isinstance(self.rule, Question) else ()

    @property
    def follows_upper(self) -> bool:
        """`not_met` stands or falls with the upper probability, and `met` with the lower."""
        return self.verdict == Verdict.NOT_MET


def decisions(study: Study) -> list[Decision]:
    every = []
    rows = study.shown.curved
    if study.rows.pooled:
        rows = rows[rows != BEFORE_DATA]
    for (prior, name), bounds in study.answers.items():
        asked = study.scenario.questions[name]
        for row in study.rows.updating(prior, rows).tolist():
            outcome = Verdict(verdict(bounds.lower[row], bounds.upper[row], asked.threshold).item())
            every.append(Decision(name, "", prior, row, asked, outcome))
    for name, answer in study.get(contrasts.answers).items():
        contrast = study.scenario.contrasts[name]
        if contrast.has_data:  # otherwise it is the rule of a design, and has no conclusion to reverse
            for key, arm in contrast.arms.items():
                row = study.rows.of(arm.dataset, arm.group)
                every.append(Decision(name, key, arm.prior, row, contrast, answer.verdict))
    return every


def is_reported(study: Study, decision: Decision) -> bool:
    """Whether the report speaks of this verdict. Of other groups, it only gives a tally."""
    return bool(decision.arm) or not study.rows.group[decision.row] or decision.row in study.rows.leading


class DecisionKeys(NamedTuple):
    keys: Keys
    question: str
    arm: str

    @classmethod
    def of(cls, study: Study, decision: Decision) -> "DecisionKeys":
        return cls(Keys.of(study.rows, decision.prior, decision.row), decision.name, decision.arm)


def rectangle(
    study: Study, decision: Decision, n0: tuple[Values, Values], y0: tuple[Values, Values]
) -> PriorSet:
    """Other priors for this decision, with the guess of the spread that its own have."""
    region = Rectangle(n0, y0)
    region.sd0 = study.scenario.priors[decision.prior].sd0
    return study.scenario.priors[decision.prior].with_regions(region)


def probability_under(study: Study, decision: Decision, prior: PriorSet, upper: bool) -> tuple[Array, Member]:
    """One bound on the probability with `prior` in the decision's place, and the member that attains it."""
    fit, rule = study.fit(decision.prior, decision.categories), decision.rule
    posteriors = fit.varied(prior, fit.sample.take(decision.row))
    if isinstance(rule, Question):
        bounds = posteriors.probability(rule.event, rule.size)
        return (bounds.upper, bounds.upper_at) if upper else (bounds.lower, bounds.lower_at)
    pair = contrasts.pair_of(study, rule)
    pair = replace(pair, a=posteriors) if decision.arm == "a" else replace(pair, b=posteriors)
    probability, (in_a, in_b) = pair.probability(rule.event, upper)
    return probability, in_a if decision.arm == "a" else in_b


def other_arm(study: Study, decision: Decision, contrast: Contrast) -> tuple[Fit, int]:
    other = contrast.b if decision.arm == "a" else contrast.a
    return study.fit(other.prior), study.rows.of(other.dataset, other.group)


def event_centres(study: Study, decision: Decision) -> Array:
    """The values of yn at which an event with two ends is likeliest, give or take.

    Under much data or a firm prior, the peak there is narrower than the steps of any grid.
    """
    family, rule = study.family, decision.rule
    middle = array([rule.event.lower + rule.event.upper]) / 2
    if rule.event.side:
        return np.empty(0)
    if isinstance(rule, Contrast):
        fit, row = other_arm(study, decision, rule)
        median = fit.estimates["median"].take(row)
        in_this_arm = rule.scale.arm_a if decision.arm == "a" else rule.scale.arm_b
        centres = family.y_of(in_this_arm(array([median.lower, median.upper]), middle))
    elif rule.size is None:
        centres = family.y_of(middle)
    else:  # one future measurement has no narrow peak
        centres = middle / rule.size if family.discrete else np.empty(0)
    return array(np.unique(centres[(centres > family.y_domain[0]) & (centres < family.y_domain[1])]))


def landmarks(study: Study, decision: Decision) -> list[float]:
    """Values of y at which the event starts or ends; for a contrast, where the other arm lies."""
    family, rule = study.family, decision.rule
    if isinstance(rule, Contrast):
        fit, row = other_arm(study, decision, rule)
        return [float(y) for y in fit.plane.y.take(row).ends] if fit.plane else []
    if rule.size is not None:
        return []
    ends = array([rule.event.lower, rule.event.upper])
    return [float(y) for y in family.y_of(ends[np.isfinite(ends)]) if not np.isnan(y)]
