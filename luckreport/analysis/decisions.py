"""Verdicts, each seen as depending on one prior, so that another can be put in its place."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from luckreport.analysis import contrasts
from luckreport.analysis.fit import Fit
from luckreport.analysis.study import Block, Study
from luckreport.families import Family
from luckreport.inference.bounds import Member, verdict
from luckreport.inference.model import Model
from luckreport.numerics.arrays import Array, Values, array
from luckreport.priors.region import PriorSet, Rectangle
from luckreport.scenario.items import Contrast, Question


class Decision(NamedTuple):
    name: str  # of the question or contrast
    arm: str  # empty for a question
    prior: str
    row: int
    rule: Question | Contrast
    verdict: str  # empty without a threshold

    @property
    def categories(self) -> tuple[int, ...]:
        return self.rule.categories if isinstance(self.rule, Question) else ()

    @property
    def follows_upper(self) -> bool:
        """`not_met` stands or falls with the upper probability, and `met` with the lower."""
        return self.verdict == "not_met"


def decisions(study: Study) -> list[Decision]:
    found = []
    rows = study.curved[1:] if study.pooled else study.curved
    for (prior, name), bounds in study.answers.items():
        asked = study.scenario.questions[name]
        for row in study.rows_of(prior, rows).tolist():
            outcome = str(verdict(bounds.lower[row], bounds.upper[row], asked.threshold))
            found.append(Decision(name, "", prior, row, asked, outcome))
    for name, answer in study.get(contrasts.answers).items():
        contrast = study.scenario.contrasts[name]
        if contrast.has_data:  # otherwise it is the rule of a design, and has no conclusion to reverse
            for key, arm in (("a", contrast.a), ("b", contrast.b)):
                row = study.row(arm.dataset, arm.group)
                found.append(Decision(name, key, arm.prior, row, contrast, answer.verdict))
    return found


def is_reported(study: Study, decision: Decision) -> bool:
    """Whether the report speaks of this verdict. Of other groups, it only gives a tally."""
    return bool(decision.arm) or not study.group[decision.row] or decision.row in study.leading


def keys(study: Study, decision: Decision) -> Block:
    return study.keys(decision.prior, decision.row) | {"question": decision.name, "arm": decision.arm}


def rectangle(
    study: Study, decision: Decision, n0: tuple[Values, Values], y0: tuple[Values, Values]
) -> PriorSet:
    """Other priors for this decision, with the guess of the spread that its own have."""
    region = Rectangle(n0, y0)
    region.sd0 = study.scenario.priors[decision.prior].sd0
    return PriorSet((region,))


def probability_under(study: Study, decision: Decision, prior: PriorSet, upper: bool) -> tuple[Array, Member]:
    """One bound on the probability with `prior` in the decision's place, and the member that attains it."""
    sample = study.fit(decision.prior, decision.categories).sample.take(decision.row)
    model, rule = Model(study.family, prior, sample), decision.rule
    if isinstance(rule, Question):
        bounds = model.probability(rule.event, rule.size)
        return (bounds.upper, bounds.upper_at) if upper else (bounds.lower, bounds.lower_at)
    pair = contrasts.pair_of(study, rule)
    pair = replace(pair, a=model) if decision.arm == "a" else replace(pair, b=model)
    probability, (in_a, in_b) = pair.probability(rule.event, upper)
    return probability, in_a if decision.arm == "a" else in_b


def other_arm(study: Study, decision: Decision, contrast: Contrast) -> tuple[Fit, int]:
    other = contrast.b if decision.arm == "a" else contrast.a
    return study.fit(other.prior), study.row(other.dataset, other.group)


def _is_about_y(family: Family) -> bool:
    """Whether the reported parameter is a function of y."""
    return not family.free_spread or family.parameter.domain == family.y_domain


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
        other, sign = array([median.lower, median.upper]), 1 if decision.arm == "a" else -1
        centres = family.y_of(other * middle**sign if rule.ratio else other + sign * middle)
    elif rule.size is None:
        centres = family.y_of(middle) if _is_about_y(family) else np.empty(0)
    else:  # one future measurement has no narrow peak
        centres = middle / rule.size if family.discrete else np.empty(0)
    return array(np.unique(centres[(centres > family.y_domain[0]) & (centres < family.y_domain[1])]))


def landmarks(study: Study, decision: Decision) -> list[float]:
    """Values of y at which the event starts or ends; for a contrast, where the other arm lies."""
    family, rule = study.family, decision.rule
    if isinstance(rule, Contrast):
        fit, row = other_arm(study, decision, rule)
        return [float(fit.y.lower[row]), float(fit.y.upper[row])]
    if rule.size is not None or not _is_about_y(family):
        return []
    ends = array([rule.event.lower, rule.event.upper])
    return [float(y) for y in family.y_of(ends[np.isfinite(ends)])]
