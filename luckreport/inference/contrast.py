"""Bounds for a contrast of two arms whose priors vary independently."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from luckreport.inference.points import Varying
from luckreport.numerics.arrays import Array, Mask, Values, array, no_float_warnings
from luckreport.numerics.contrast import contrast_tail
from luckreport.numerics.distribution import ParameterDistribution
from luckreport.numerics.events import Event
from luckreport.numerics.roots import find_root, outermost_root
from luckreport.numerics.scales import ContrastScale
from luckreport.posteriors.base import PosteriorSet, Record, towards
from luckreport.posteriors.order import Order, Subject, Trend
from luckreport.search.bounds import Member
from luckreport.search.extreme import Extreme, Quantity, both_sides
from luckreport.search.pairs import Locate, extreme_of_pair

ACCURACY = 1e-6  # of a probability, absolutely
_NOISE = 3e-7  # of a difference of two integrals
_FAR = 340.0  # a quantile whose logarithm lies beyond this is 0 or infinite

_RISES_WITH_A = (Trend.RISING, Trend.FALLING)
_FALLS_WITH_A = (Trend.FALLING, Trend.RISING)


@dataclass(frozen=True)
class Pair:
    """Each arm may be any kind of set."""

    a: PosteriorSet[Any]
    b: PosteriorSet[Any]
    scale: ContrastScale

    def tail(self, a: Record, b: Record, x: Values, upper: Mask) -> Array:
        """For one prior in each arm."""
        varying = Varying([a, b])

        def distributions(*arrays: Values) -> tuple[ParameterDistribution, ParameterDistribution]:
            in_a, in_b = varying.points(arrays)
            return self.a.distribution(in_a), self.b.distribution(in_b)

        return contrast_tail(distributions, self.scale, x, upper, *varying.arrays)

    def tails(self, a: Record, b: Record, x: Array, upper: Array) -> Array:
        """At a few values in one call, along a new first axis."""
        axes = max(np.ndim(field) for point in (a, b) for field in point._asdict().values())
        return self.tail(a, b, x.reshape(-1, *[1] * axes), upper.reshape(-1, *[1] * axes))

    def chance(self, a: Record, b: Record, event: Event) -> Array:
        if event.side:
            return self.tail(a, b, event.lower if event.side > 0 else event.upper, event.side > 0)
        below_lower, below_upper = self.tails(a, b, array(event.ends), np.zeros(2, bool))
        return array(below_upper - below_lower).clip(0)

    def _extreme(
        self,
        f: Quantity,
        trends: tuple[Trend, Trend],
        upper: Mask | None,
        *args: Values,
        noise: float = 0.0,
        thorough: bool = False,
        locate: Locate | None = None,
    ) -> Extreme:
        spaces = [self.a.space(Order(trends[0])), self.b.space(Order(trends[1]))]
        sides = both_sides(*self.a.arrays, *self.b.arrays, *args) if upper is None else upper
        defined = self.a.proper() & self.b.proper()
        return extreme_of_pair(
            spaces, f, sides, *args, defined=defined, noise=noise, thorough=thorough, locate=locate
        )

    def probability(self, event: Event, upper: Mask | None = None) -> Extreme:
        """Both bounds along a new first axis, or the one that `upper` picks.

        The first are reported, and worth a thorough search. The second serves searches that ask many times.
        """
        if event.side:
            trends = _RISES_WITH_A if event.side == self.scale.direction else _FALLS_WITH_A
            return self._extreme(lambda a, b, _: self.chance(a, b, event), trends, upper)
        if upper is not None:
            return self._within(event, bool(upper))
        lowest, highest = (self._within(event, side, thorough=True) for side in (False, True))
        members = [Member.stack(ends) for ends in zip(lowest.members, highest.members, strict=True)]
        return Extreme(array([lowest.value, highest.value]), members)

    def _within(self, event: Event, upper: bool, thorough: bool = False) -> Extreme:
        """One bound, for an event with two ends."""

        def chance(a: Record, b: Record, upper: Array) -> Array:
            probability = self.chance(a, b, event)
            probability = np.where(probability < 1e-9, 0, probability)  # the rest is noise, and no guide
            if not np.any(upper) or probability.all():
                return probability
            first, second = self.a.distribution(a).centre(), self.b.distribution(b).centre()
            gap = self.scale.of(first, second) - (event.lower + event.upper) / 2
            return towards(probability, upper, gap / (event.upper - event.lower))

        def locate(arm: int, point: Record) -> tuple[Array, Array]:
            """On the scale where the contrast is a difference. Arm a is shifted by the event's middle."""
            distribution = (self.b if arm else self.a).distribution(point)
            centre, sd = distribution.centre(), distribution.sd()
            if self.scale is ContrastScale.DIFFERENCE:
                return centre - (0 if arm else np.mean(event.ends)), sd**2
            rest = 1 - centre if self.scale is ContrastScale.ODDS_RATIO else 1
            ratios = 1 - array(event.ends) if self.scale is ContrastScale.EFFICACY else array(event.ends)
            return np.log(centre / rest) - (0 if arm else np.log(ratios).mean()), (sd / (centre * rest)) ** 2

        def search(trend_a: Trend, trend_b: Trend) -> Extreme:
            value, members = self._extreme(
                chance,
                (trend_a, trend_b),
                upper,
                noise=_NOISE,
                thorough=thorough,
                locate=locate if upper else None,
            )
            return Extreme(np.maximum(value, 0), members)

        def better(one: Extreme, other: Extreme) -> Extreme:
            return one.where((one.value >= other.value) == upper, other)

        arms, edges, inside = (self.a, self.b), Trend.EITHER_END, Trend.AVERAGE
        if not all(arm.is_ordered(Subject.PARAMETER) for arm in arms):
            return search(inside, inside)
        # The chance has one peak along either y0, unless the other arm is a U-shaped beta: one with no data.
        bounded = any(np.isfinite(arm.family.parameter.domain).all() for arm in arms)
        if not upper and not (bounded and np.any(self.a.sample.n * self.b.sample.n == 0)):
            return search(edges, edges)
        if not all(any(region.has_height for region in arm.prior.regions) for arm in arms):
            return search(inside, inside)
        if self.scale is ContrastScale.ODDS_RATIO:  # whose spread is least in the middle, at even odds
            return search(inside, inside)
        # Moving both arms together changes only the spread, so at least one y0 ends on an edge.
        return better(search(edges, inside), search(inside, edges))

    def cdf(self, x: Array) -> Array:
        trends = _FALLS_WITH_A if self.scale.direction > 0 else _RISES_WITH_A
        return self._extreme(
            lambda a, b, _, x: self.tail(a, b, x, False), trends, None, x, noise=_NOISE
        ).value

    @no_float_warnings
    def mean(self) -> Array:
        """(lower, upper). The arms are independent, so each is bounded on its own."""
        if self.scale is ContrastScale.DIFFERENCE:
            return array(self.a.mean().ends - self.b.mean().ends[::-1])
        inverse = self.b.bound(lambda b, _: self.b.distribution(b).reciprocal_mean(), Order(Trend.FALLING))
        if self.scale is ContrastScale.ODDS_RATIO:
            odds = self.a.bound(lambda a, _: self.a.distribution(a).odds_mean(), Order(Trend.RISING))
            return np.where(np.isinf(inverse.ends), np.inf, odds.ends * (inverse.ends - 1))
        ratio = np.where(np.isinf(inverse.ends), np.inf, self.a.mean().ends * inverse.ends)
        return ratio if self.scale is ContrastScale.RATIO else array(1 - ratio[::-1])

    @no_float_warnings
    def central(self, levels: Array) -> Array:
        """The unions of the central intervals, as (levels, 2), for one sample in each arm.

        A level of 0 gives the range of the median. Each end starts at the quantile of the pair that sets the
        arms' own intervals. It moves to the quantile of the pair with the most mass beyond it, until it gains
        less than 1e-7 of its scale.
        """
        if self.scale is ContrastScale.EFFICACY:
            return array(1 - replace(self, scale=ContrastScale.RATIO).central(levels)[:, ::-1])
        if not np.all(self.a.proper() & self.b.proper()):
            return np.full((len(levels), 2), np.nan)
        p, high = np.tile((1 - levels) / 2, 2), np.repeat([False, True], len(levels))

        def signed_mass(a: Record, b: Record, low: Array, x: Array) -> Array:
            return np.where(low, 1, -1) * self.tail(a, b, x, ~low)

        def challenge(rows: Array, x: Array) -> Array:
            worst = self._extreme(signed_mass, _FALLS_WITH_A, ~high[rows], x)
            return self._quantile(*worst.members, p=p[rows], upper=high[rows])

        in_a, in_b = self.a.central(levels).members, self.b.central(levels).members.take([1, 0])
        start = self._quantile(in_a.reshape(-1), in_b.reshape(-1), p=p, upper=high)
        tolerance = 1e-7 * np.fmin(np.abs(start), np.inf if self.scale.is_ratio else np.ptp(start))
        is_single = self.a.prior.is_single and self.b.prior.is_single
        ends = outermost_root(start, np.where(high, 1, -1), challenge, tolerance).reshape(2, -1).T
        # A single median is found from both sides, which agree only to the accuracy of the search.
        agree = (levels == 0) & (is_single | (np.diff(ends)[:, 0] < 20 * tolerance[: len(levels)]))
        return np.where((agree & np.isfinite(ends).all(axis=1))[:, None], ends.mean(axis=1)[:, None], ends)

    def _quantile(self, *members: Member, p: Array, upper: Array) -> Array:
        """For one prior in each arm. The root is t: the log of a ratio, or a difference's arcsinh."""
        in_a, in_b = members
        first, second = self.a.distribution(self.a.point_of(in_a)), self.b.distribution(self.b.point_of(in_b))
        # The arms' own quantiles bracket the answer, at p / 2 and at the square root of p.
        shares = array([p / 2, np.sqrt(p)])
        x, y = first.quantile(shares, upper), second.quantile(shares, ~upper)
        outer_gap, inner_gap = np.abs(x - y)
        unit = np.fmin(np.fmax(inner_gap, 1e-6 * outer_gap), 1e150) + 1e-150
        ends = np.log(self.scale.of(x, y)) if self.scale.is_ratio else np.arcsinh((x - y) / unit)
        ends = np.where(np.isnan(ends), np.where(upper, _FAR, -_FAR) * [[1], [-1]], ends)
        low, high = np.sort(np.clip(ends, -_FAR, _FAR), axis=0)

        def value(t: Array, rows: Array) -> Array:
            return np.exp(t) if self.scale.is_ratio else array(unit[rows] * np.sinh(t))

        def excess(t: Array, rows: Array) -> Array:
            a, b = self.a.point_of(in_a.take(rows)), self.b.point_of(in_b.take(rows))
            tail = self.tail(a, b, value(t, rows), upper[rows])
            return array(np.where(upper[rows], -1, 1) * np.log(tail / p[rows]))

        rows = np.arange(len(upper))
        t = find_root(
            excess,
            (low + high) / 2,
            rows,
            slope=3 / (high - low),
            bracket=(low, high),
            tolerance=1e-7,
            resolution=1e-12,
        )
        return value(np.where(np.abs(t) > _FAR - 1e-6, t * np.inf, t), rows)
