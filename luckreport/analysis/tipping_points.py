"""Which searches for a turn suit each verdict, and the table of what they find."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from luckreport.analysis import decisions
from luckreport.analysis.decisions import Decision, DecisionKeys
from luckreport.analysis.study import Study
from luckreport.analysis.turns import Expectations, Reversal, Turns, TurnSearch
from luckreport.fields import Span
from luckreport.inference.verdict import Verdict
from luckreport.priors.robust import RobustPriors
from luckreport.priors.shape import ShapePriors


class TippingPoints(NamedTuple):
    """None where a search does not apply."""

    decision: Decision
    discount: Turns | None = None
    strength: Turns | None = None  # at the set's own range of y0
    expectation: Expectations | None = None
    # Where no expectation reverses it at the set's own strengths, one of these two:
    any_expectation: Turns | None = None  # along the strength, for a bounded y0
    firmer: Reversal | None = None  # for an unbounded y0
    weight: Turns | None = None  # of a robust prior's vague part. Whatever the verdict, they are about `met`.


class TurnRow(NamedTuple):
    decision: DecisionKeys
    along: str
    value: float
    verdict: str
    holds: str  # below or above


def _tipping_points(study: Study, decision: Decision) -> TippingPoints:
    search, turns = TurnSearch(study, decision), TippingPoints(decision)
    prior, domain = search.prior, study.family.y_domain
    if prior.undiscounted and prior.discount:
        turns = turns._replace(discount=search.along_discount(prior.undiscounted, prior.discount))
    if isinstance(prior, RobustPriors):
        towards_met = TurnSearch(study, decision._replace(verdict=Verdict.MET))
        turns = turns._replace(weight=towards_met.along_weight(prior))
    if not study.fit(decision.prior, decision.categories).has_guess:
        return turns
    if not prior.discount:
        turns = turns._replace(strength=search.along_strength(prior.y0))
    if decision.verdict == Verdict.UNDECIDED:
        return turns
    expectation = search.along_expectation()
    turns = turns._replace(expectation=expectation)
    if any(expectation) or isinstance(prior, ShapePriors) or (prior.y0 == domain and turns.strength):
        return turns
    if np.isfinite(domain).all():
        return turns._replace(any_expectation=search.along_strength(Span(*domain)))
    return turns._replace(firmer=search.firmer_reversal())


def searches(study: Study) -> list[TippingPoints]:
    return [
        _tipping_points(study, decision)
        for decision in study.get(decisions.decisions)
        if decision.verdict and decisions.is_reported(study, decision)
    ]


def _rows(keys: DecisionKeys, points: TippingPoints) -> Iterator[TurnRow]:
    def along(name: str, turns: Turns | None, verdict: Verdict) -> Iterator[TurnRow]:
        if turns:
            for index, value in enumerate(turns.values):
                yield TurnRow(
                    keys, name, value, verdict.value, "below" if turns.holds_before(index) else "above"
                )

    verdict = Verdict.NOT_MET if points.decision.follows_upper else Verdict.MET
    yield from along("discount", points.discount, verdict)
    yield from along("n0", points.strength, verdict)
    yield from along("n0_any_y0", points.any_expectation, verdict)
    if points.expectation:
        for reversal, holds in ((points.expectation.below, "above"), (points.expectation.above, "below")):
            if reversal:
                yield TurnRow(keys, "y0", reversal.y0, verdict.value, holds)
    yield from along("weight", points.weight, Verdict.MET)


def tipping_points(study: Study) -> list[TurnRow]:
    return [
        row
        for points in study.get(searches)
        for row in _rows(DecisionKeys.of(study, points.decision), points)
    ]
