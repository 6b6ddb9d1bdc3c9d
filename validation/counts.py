"""Predictive distributions of counts. A small tail is always computed itself, never as 1 - the other."""

from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from validation.cores import Array, LogitBeta, Number, integrate
from validation.laws import Event, Pair

SUMMED = 400  # at most this many terms are added one by one


class Count(ABC):
    @abstractmethod
    def mass(self, k: Number) -> Array:
        """P(K = k), continued smoothly between whole numbers."""

    @abstractmethod
    def split(self, k: float) -> Pair:
        """P(K <= k) and P(K > k)."""

    @abstractmethod
    def beyond(self, k: Array) -> Array:
        """P(K > k) for each prior's own k, to absolute accuracy."""

    def tails(self, k: float) -> Pair:
        """P(K <= k) and P(K >= k)."""
        return self.split(k)[0], self.split(k - 1)[1]

    def probability(self, event: Event) -> Array:
        first = np.ceil(event.low) if event.low_included else np.floor(event.low) + 1
        last = np.floor(event.high) if event.high_included else np.ceil(event.high) - 1
        if last == np.inf:
            return self.split(first - 1)[1]
        if first <= 0:
            return self.split(last)[0]
        if last - first < 60:
            return self._sum(first, last)
        (before, from_first), (to_last, after) = self.split(first - 1), self.split(last)
        whole = np.minimum(from_first, to_last)
        mass = whole - np.where(to_last < from_first, before, after)
        cancelled = mass < 1e-3 * whole
        return np.where(cancelled, self._smooth_sum(first, last), mass) if cancelled.any() else mass

    def _sum(self, first: float, last: float) -> Array:
        return np.asarray(self.mass(np.arange(first, last + 1)[:, None]).sum(axis=0))

    def _smooth_sum(self, first: float, last: float) -> Array:
        """Euler-Maclaurin, with the terms near both ends added exactly."""
        low, high = first + 29.5, last - 29.5
        slopes = self.mass(high + 0.5) - self.mass(high - 0.5) - self.mass(low + 0.5) + self.mass(low - 0.5)
        middle = integrate(lambda x: self.mass(np.exp(x)) * np.exp(x), np.log(low), np.log(high))
        return np.asarray(self._sum(first, first + 29) + middle - slopes / 24 + self._sum(last - 29, last))

    def quantile(self, p: float, upper: bool = False) -> Array:
        """The smallest k with cdf(k) >= p (or 1 - p), by bisection to nine digits."""
        allowed = (p if upper else 1 - p) + 1e-13 * p  # a tail of exactly 1/20 meets the level 0.9
        high = np.zeros_like(self.beyond(np.zeros(1)))
        low = high - 1
        while (short := (self.beyond(high) > allowed) & (high < 1e290)).any():
            low, high = np.where(short, high, low), np.where(short, 1 + high * (8 + high**0.5), high)
            high = np.minimum(np.floor(high), 1e290)
        while (wide := high - low > np.maximum(1, 1e-9 * high)).any():
            middle = np.floor(
                np.where(high > 4 * low + 8, np.sqrt(low + 1) * np.sqrt(high), (low + high) / 2)
            )
            middle = np.where(wide, middle, high)
            short = wide & (self.beyond(middle) > allowed)
            low, high = np.where(short, middle, low), np.where(short, high, middle)
        return high

    def yardstick(self) -> Number:
        return 0.0


class GammaPoisson(Count):
    """Events in `exposure` at a Gamma(shape, rate) rate."""

    def __init__(self, shape: Array, rate: Array, exposure: float) -> None:
        self.shape, self.z = shape, np.log(rate / exposure)

    def mass(self, k: Number) -> Array:
        density = np.exp(LogitBeta(self.shape, k + 1).log_density(self.z))
        return np.asarray(
            np.where(self.shape == 0, k == 0, density / special.expit(-self.z) / (self.shape + k))
        )

    def split(self, k: float) -> Pair:
        if k < 0:
            return np.zeros_like(self.z), np.ones_like(self.z)
        core = LogitBeta(self.shape, k + 1)
        return core.tail(self.z, False), core.tail(self.z, True)

    def beyond(self, k: Array) -> Array:
        return LogitBeta(self.shape, k + 1).tail(self.z, True)


def _log_table(a: Array, b: Array, wins: Number, losses: Number) -> Array:
    """The log beta-binomial mass, as prior * likelihood / posterior at the posterior's mode."""
    z = np.log((a + wins) / (b + losses))
    likelihood = LogitBeta(wins + 1, losses + 1).log_density(z) - np.log(wins + losses + 1)
    likelihood -= special.log_expit(z) + special.log_expit(-z)
    value = LogitBeta(a, b).log_density(z) + likelihood - LogitBeta(a + wins, b + losses).log_density(z)
    return np.asarray(
        np.where(a == 0, np.log(1.0 * (wins == 0)), np.where(b == 0, np.log(1.0 * (losses == 0)), value))
    )


def _first_masses(a: Array, b: Array, trials: Number, count: int) -> Array:
    """The beta-binomial masses of 0 to count - 1 wins, by the ratio of neighbours. Needs a, b > 0."""
    k = np.arange(count - 1.0)[:, None]
    steps = np.log((trials - k) / (k + 1) * (a + k) / (b + (trials - k - 1)))
    start = _log_table(a, b, 0.0, trials)
    return np.asarray(np.exp(np.cumsum(np.vstack([start, steps]), axis=0)))


_STEPS = np.arange(-44, 45)[:, None] * 0.3
_OFFSETS, _WIDTHS = 5 * np.sinh(_STEPS / 5), 0.3 * np.cosh(_STEPS / 5)


def _race(a: Array, b: Array, c: float, d: float) -> Pair:
    """P(Beta(a, b) < Beta(c, d)) and its complement.

    The smaller one is the narrower variable's density times the wider one's tail, which peaks near
    the mode of the pooled Beta(a + c, b + d). The trapezoid rule converges geometrically on it.
    """
    swap = 1 / a + 1 / b < 1 / c + 1 / d
    na, nb, wa, wb = (np.where(swap, x, y) for x, y in ((a, c), (b, d), (c, a), (d, b)))
    mirror = LogitBeta(wa, wb).tail(np.log(na / nb), False) > 0.5
    na, nb, wa, wb = (np.where(mirror, x, y) for x, y in ((nb, na), (na, nb), (wb, wa), (wa, wb)))
    spread = np.sqrt(1 / (a + c) + 1 / (b + d))
    z = np.log((na + wa) / (nb + wb)) + spread * _OFFSETS
    weights = np.exp(LogitBeta(na, nb).log_density(z)) * spread * _WIDTHS
    pooled = LogitBeta(na + wa, nb + wb).log_density(z) + np.log(spread)
    needed = (weights > 1e-300) & (pooled > -80)
    wide = LogitBeta(np.broadcast_to(wa, z.shape)[needed], np.broadcast_to(wb, z.shape)[needed])
    terms = np.zeros_like(z)
    terms[needed] = weights[needed] * wide.tail(z[needed], False)
    small = terms.sum(axis=0)
    return np.where(swap == mirror, small, 1 - small), np.where(swap == mirror, 1 - small, small)


class BetaBinomial(Count):
    def __init__(self, a: Array, b: Array, trials: float) -> None:
        self.a, self.b, self.trials = a, b, trials

    def mass(self, k: Number) -> Array:
        inside = np.exp(_log_table(self.a, self.b, k, np.maximum(self.trials - k, 0)))
        return np.where(k <= self.trials, inside, 0.0)

    def split(self, k: float) -> Pair:
        if not 0 <= k < self.trials:
            return np.full_like(self.a, k >= 0), np.full_like(self.a, k < 0)
        live = (self.a > 0) & (self.b > 0)
        a, b = np.where(live, self.a, 1.0), np.where(live, self.b, 1.0)
        if self.trials <= SUMMED:
            masses = _first_masses(a, b, self.trials, int(self.trials) + 1)
            lower, upper = masses[: int(k) + 1].sum(axis=0), masses[int(k) + 1 :].sum(axis=0)
        else:  # at most k wins: the (k + 1)th smallest of the trials' uniforms lies above p
            lower, upper = _race(a, b, k + 1, self.trials - k)
        return np.where(live, lower, self.a == 0), np.where(live, upper, self.b == 0)

    def beyond(self, k: Array) -> Array:
        if self.trials == 1:
            return np.where(k < 1, self.a / (self.a + self.b), 0.0)
        return np.choose(np.searchsorted(np.unique(k), k), [self.split(one)[1] for one in np.unique(k)])


class BetaNegativeBinomial(Count):
    """Failures before success r. More than k of them means fewer than r wins in r + k trials."""

    def __init__(self, a: Array, b: Array, r: float) -> None:
        self.a, self.b, self.r = a, b, r

    def mass(self, k: Number) -> Array:
        return np.asarray(np.exp(_log_table(self.a, self.b, self.r, k)) * self.r / (self.r + k))

    def split(self, k: float) -> Pair:
        more, at_most = BetaBinomial(self.a, self.b, self.r + k).split(self.r - 1)
        return at_most, more

    def beyond(self, k: Array) -> Array:
        masses = _first_masses(self.a, np.where(self.b > 0, self.b, 1.0), self.r + k, int(self.r))
        return np.where(self.b > 0, masses.sum(axis=0), 0.0)
