"""Bounds for the difference or ratio of two arms whose priors vary independently."""

from dataclasses import dataclass

import numpy as np

from luckreport.families.base import State
from luckreport.inference.bounds import Member
from luckreport.inference.engine import EITHER_EDGE, INSIDE, Quantity, both_sides, extreme
from luckreport.inference.model import Model
from luckreport.inference.setting import state_of, towards
from luckreport.numerics.arrays import Array, Mask, Values, array, no_float_warnings
from luckreport.numerics.contrast import contrast_tail
from luckreport.numerics.distribution import ParameterDistribution
from luckreport.numerics.events import Event
from luckreport.numerics.roots import find_root, outermost_root

Extreme = tuple[Array, list[Member]]
ACCURACY = 1e-6  # of a probability, absolutely
_NOISE = 3e-7  # of a difference of two integrals
_FAR = 340.0  # a quantile whose logarithm lies beyond this is 0 or infinite


@dataclass(frozen=True)
class Pair:
    a: Model
    b: Model
    ratio: bool

    def _laws(self, *parts: Values) -> tuple[ParameterDistribution, ParameterDistribution]:
        """From each arm's n0, τ0, n and τ."""
        a, b = (self.a.family.posterior(State(n0, t0, n=n, tau=t)) for n0, t0, n, t in (parts[:4], parts[4:]))
        return a, b

    def tail(self, a: State, b: State, x: Values, upper: Mask) -> Array:
        """For one prior in each arm."""
        return contrast_tail(
            self._laws, self.ratio, x, upper, *(p for s in (a, b) for p in (s.n0, s.tau0, s.n, s.tau))
        )

    def chance(self, a: State, b: State, event: Event) -> Array:
        if event.side:
            return self.tail(a, b, event.lower if event.side > 0 else event.upper, event.side > 0)
        return array(self.tail(a, b, event.upper, False) - self.tail(a, b, event.lower, False)).clip(0)

    def _extreme(
        self, f: Quantity, orders: tuple[int, int], upper: Mask | None, *args: Values, noise: float = 0.0
    ) -> Extreme:
        arms = [self.a.arm(orders[0]), self.b.arm(orders[1])]
        sides = both_sides(*arms[0].arrays, *arms[1].arrays, *args) if upper is None else upper
        return extreme(arms, f, sides, *args, defined=self.a.proper() & self.b.proper(), noise=noise)

    def _orders(self, sign: int) -> tuple[int, int]:
        return self.a.order(sign), self.b.order(-sign)

    def probability(self, event: Event, upper: Mask | None = None) -> Extreme:
        """Both bounds along a new first axis, or the one that `upper` picks."""
        if event.side:
            return self._extreme(lambda a, b, _: self.chance(a, b, event), self._orders(event.side), upper)
        if upper is not None:
            return self._within(event, bool(upper))
        (lower, at_lower), (higher, at_higher) = self._within(event, False), self._within(event, True)
        members = [
            Member(*map(array, zip(*ends, strict=True))) for ends in zip(at_lower, at_higher, strict=True)
        ]
        return array([lower, higher]), members

    def _within(self, event: Event, upper: bool) -> Extreme:
        """One bound, for an event with two ends."""

        def chance(a: State, b: State, upper: Array) -> Array:
            first, second = (self.a.family.posterior(state).centre() for state in (a, b))
            gap = (first / second if self.ratio else first - second) - (event.lower + event.upper) / 2
            found = self.chance(a, b, event)
            return towards(np.where(found < 1e-9, 0, found), upper, gap / (event.upper - event.lower))

        # The chance has one peak along either y0, unless the other arm is a U-shaped beta: one with no data.
        bounded = np.isfinite(self.a.family.parameter.domain).all()
        if not upper and not (bounded and np.any(self.a.sample.n * self.b.sample.n == 0)):
            return self._extreme(chance, (EITHER_EDGE, EITHER_EDGE), upper, noise=_NOISE)
        if not all(any(region.has_height for region in arm.prior.regions) for arm in (self.a, self.b)):
            value, members = self._extreme(chance, (INSIDE, INSIDE), upper, noise=_NOISE)
            return np.maximum(value, 0), members
        # Moving both arms together changes only the spread, so at least one y0 ends on an edge.
        (one, at_one), (two, at_two) = (
            self._extreme(chance, orders, upper, noise=_NOISE)
            for orders in ((EITHER_EDGE, INSIDE), (INSIDE, EITHER_EDGE))
        )
        first = (one >= two) == upper
        members = [Member(*np.where(first, p, q)) for p, q in zip(at_one, at_two, strict=True)]
        return np.maximum(np.where(first, one, two), 0), members

    def cdf(self, x: Array) -> Array:
        return self._extreme(lambda a, b, _, x: self.tail(a, b, x, False), self._orders(-1), None, x)[0]

    @no_float_warnings
    def mean(self) -> Array:
        a = array(self.a.mean()[:2])
        if not self.ratio:
            return array(a - array(self.b.mean()[:2])[::-1])
        inverse = array(
            self.b.bound(lambda s, _: self.b.family.posterior(s).reciprocal_mean(), self.b.order(-1))[:2]
        )
        return np.where(np.isinf(inverse), np.inf, a * inverse)

    @no_float_warnings
    def central(self, level: float) -> Array:
        """The union of the central intervals, for one sample in each arm."""
        if not np.all(self.a.proper() & self.b.proper()):
            return np.full(2, np.nan)
        p, high = (1 - level) / 2, np.array([False, True])

        def reach(a: State, b: State, upper: Array, x: Array) -> Array:
            return np.where(upper, 1, -1) * self.tail(a, b, x, ~upper)

        def challenge(rows: Array, x: Array) -> Array:
            _, members = self._extreme(reach, self._orders(-1), ~high[rows], x)
            return self._quantile(members, p, high[rows])

        a, b = self.a.central(level), self.b.central(level)
        ends = (zip(a.lower_at, a.upper_at, strict=True), zip(b.upper_at, b.lower_at, strict=True))
        start = self._quantile([Member(*map(array, arm)) for arm in ends], p, high)
        tolerance = 1e-7 * np.fmin(np.abs(start), np.ptp(start) if not self.ratio else np.inf)
        return outermost_root(start, 2 * high - 1, challenge, tolerance)

    def _quantile(self, members: list[Member], p: float, upper: Array) -> Array:
        """For one prior in each arm."""
        a, b = (state_of(member, arm.sample) for member, arm in zip(members, (self.a, self.b), strict=True))
        first, second = self.a.family.posterior(a), self.a.family.posterior(b)
        # The arms' own quantiles bracket the answer, at p / 2 and at the square root of p.
        shares = array([[p / 2], [np.sqrt(p)]])
        x, y = first.quantile(shares, upper), second.quantile(shares, ~upper)
        unit = np.fmin(np.fmax(np.abs(x - y)[1], 1e-6 * np.abs(x - y)[0]), 1e150) + 1e-150
        ends = np.log(x / y) if self.ratio else np.arcsinh((x - y) / unit)
        ends = np.where(np.isnan(ends), np.where(upper, _FAR, -_FAR) * [[1], [-1]], ends)
        low, high = np.sort(np.clip(ends, -_FAR, _FAR), axis=0)

        def value(t: Array, rows: Array) -> Array:
            return np.exp(t) if self.ratio else array(unit[rows] * np.sinh(t))

        def excess(t: Array, rows: Array) -> Array:
            arms = (
                state_of(m.take(rows), arm.sample) for m, arm in zip(members, (self.a, self.b), strict=True)
            )
            tail = self.tail(next(arms), next(arms), value(t, rows), upper[rows])
            return array(np.where(upper[rows], -1, 1) * np.log(tail / p))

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
