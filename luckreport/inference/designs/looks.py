"""Interim looks: the outcomes at which a trial stops. It does so only if every prior agrees."""

from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from luckreport.inference.designs.boundary import Boundary
from luckreport.inference.designs.lattice import Tabulated
from luckreport.inference.designs.one_arm import OneArm
from luckreport.inference.designs.outcomes import Sizes, likely_range, within_all
from luckreport.inference.designs.prediction import UNLIKELY_TRUTH, Law, orders, predicted
from luckreport.inference.designs.region import Region
from luckreport.inference.designs.two_arm import Members, Probability, TwoArm
from luckreport.inference.verdict import margin
from luckreport.numerics.arrays import Array, array, blend
from luckreport.posteriors.base import Record
from luckreport.search.extreme import Extreme, extreme
from luckreport.search.pairs import extreme_of_pair

AnyRule = TypeVar("AnyRule", OneArm, TwoArm)


class Monitoring(NamedTuple):
    looks: tuple[Sizes, ...] = ()
    efficacy: float | None = None  # stop as met once the lower probability reaches this
    futility: float | None = None  # stop as not met once the upper probability is below this
    predictive: bool = False  # the probability for futility is that of met at the full size


def at_threshold(rule: AnyRule, threshold: float) -> AnyRule:
    """The rule, with this threshold for each of its criteria."""
    return replace(
        rule, criteria=tuple(criterion._replace(threshold=threshold) for criterion in rule.criteria)
    )


def promising_region(
    rule: OneArm, n: float, full_n: float, met: Region, threshold: float, truths: Array
) -> Region:
    """The outcomes at a look from which some prior gives `met` at the full size this chance or more."""
    ordered = len(met.cuts) <= 1
    order = orders((-1 if met.from_lowest else 1,) if ordered else (1, -1))[0]

    def chance(laws: list[Law], tau: Array) -> Array:
        return met.chance(laws[0](full_n - n), rule.family.discrete, tau)

    def lead(tau: Array) -> Array:
        posteriors = rule.given(n, tau)

        def success(point: Record, _: Array, tau: Array) -> Array:
            return predicted(chance, [posteriors], [point], tau)

        return margin(extreme([posteriors.space(order)], success, True, tau).value, threshold)

    return rule.where(lead, n, truths, ordered)


class _PredictedSuccess(Probability):
    """The predictive probability at a look that the verdict at the full sizes is met."""

    def __init__(
        self, rule: TwoArm, sizes: Sizes, full: Sizes, met: Tabulated, threshold: float, truths: Array
    ) -> None:
        super().__init__(rule, rule.criteria[0], sizes)
        self.threshold, self.directions, self.whole_only = threshold, met.directions, rule.family.discrete
        self._met, self._to_come = met, np.subtract(full, sizes)
        # For a few totals in arm b now, the least and the greatest that its priors predict at the end.
        now = likely_range(rule.family, sizes[1], truths[:, 1])
        self._now = np.linspace(now.min(), now.max(), 33)
        ends = rule.given(self.criterion, 1, sizes[1], self._now).central(1 - UNLIKELY_TRUTH).ends
        gains = likely_range(rule.family, self._to_come[1], ends)
        self._then = self._now + array([gains.min(axis=(0, 2)), gains.max(axis=(0, 2))])
        # Blocks are kept short, so that the totals in each lie close together.
        self._width = 4 * met.between(*self._then[:, len(self._now) // 2]).width

    def _of_laws(self, laws: list[Law], tau_a: Array, tau_b: Array) -> Array:
        first, last = np.searchsorted(self._now, [tau_b.min(), tau_b.max()])
        met = self._met.between(
            self._then[0, max(first - 1, 0)], self._then[1, min(last, len(self._now) - 1)]
        )
        return met.by_side(laws[0](self._to_come[0]), laws[1](self._to_come[1]), tau_a, tau_b)

    def _at(self, members: Members, tau_a: Array, tau_b: Array) -> Array:
        pair = self.pair(tau_a, tau_b)
        points = [pair.a.point_of(members.a), pair.b.point_of(members.b)]
        return predicted(self._of_laws, [pair.a, pair.b], points, tau_a, tau_b, width=self._width)

    def by_side(self, members: Members, tau_a: Array, tau_b: Array) -> Array:
        """Between two counts it is interpolated, which keeps the first count that reaches the threshold."""
        if not self.whole_only:
            return self._at(members, tau_a, tau_b)
        below, above = (self._at(members, count, tau_b) for count in (np.floor(tau_a), np.ceil(tau_a)))
        return blend(below, above, tau_a % 1)

    def bound(self, tau_a: Array, tau_b: Array, upper: bool) -> Extreme:
        tau_a = tau_a.round() if self.whole_only else tau_a
        pair = self.pair(tau_a, tau_b)

        def success(a: Record, b: Record, _: Array, *totals: Array) -> Array:
            return within_all(predicted(self._of_laws, [pair.a, pair.b], [a, b], *totals, width=self._width))

        order_a, order_b = orders(self.directions)
        return extreme_of_pair(
            [pair.a.space(order_a), pair.b.space(order_b)], success, upper, tau_a, tau_b, noise=1e-9
        )


def promising_boundary(
    rule: TwoArm, sizes: Sizes, full: Sizes, met: Tabulated, threshold: float, truths: Array
) -> Boundary:
    """As `promising_region`, for two arms."""
    return Boundary([_PredictedSuccess(rule, sizes, full, met, threshold, truths)], truths, by_some=True)
