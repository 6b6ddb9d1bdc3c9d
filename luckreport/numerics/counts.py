"""Distributions of counts: sampling laws and their predictive mixtures."""

from abc import abstractmethod
from typing import Self

import numpy as np
from scipy import special

from luckreport.numerics.arrays import Array, Mask, Values, array, compute_where, either, in_blocks
from luckreport.numerics.beta import Beta, beta_less
from luckreport.numerics.distribution import EDGE_SHAPE, Distribution, flush
from luckreport.numerics.events import Event
from luckreport.numerics.gamma import Gamma
from luckreport.numerics.links import LOGIT
from luckreport.numerics.roots import first_count
from luckreport.numerics.special import beta_occam, deviance, factorial_rest

_TERMS = 600  # a longer sum is slower than the integral


def _log_choose_rest(k: Values, rest: Values) -> Array:
    """log of the binomial probability of k in k + rest, at the best p."""
    return array(factorial_rest(k + rest) - factorial_rest(k) - factorial_rest(rest))


def _log_binomial(k: Values, rest: Values, z: Values) -> Array:
    n = k + rest
    misfit = deviance(k, n * special.expit(z)) + deviance(rest, n * special.expit(-z))
    return array(_log_choose_rest(k, rest) - misfit)


class Count(Distribution):
    def __init__(self, *parameters: Values) -> None:
        self.parameters = [array(value) for value in parameters]

    @abstractmethod
    def _tail(self, k: Array, upper: Mask) -> Array:
        """A tail at 0 <= k < `largest`."""

    @abstractmethod
    def _log_mass(self, k: Array) -> Array: ...

    def largest(self) -> Values:
        return np.inf

    def _with(self, *parameters: Array) -> Self:
        return type(self)(*parameters)

    def raw_tail(self, x: Values, upper: Mask) -> Array:
        k = np.floor(array(x))
        inside = (k >= 0) & (k < self.largest())
        outside = np.where((k < 0) == upper, 1.0, 0.0) + sum(np.zeros(p.shape) for p in self.parameters)
        within = lambda k, up, *p: self._with(*p)._tail(k, up)  # noqa: E731
        return compute_where(outside, inside, within, k, upper, *self.parameters)

    def mass(self, k: Values) -> Array:
        return np.where((k >= 0) & (k <= self.largest()), np.exp(self._log_mass(array(k))), 0.0)

    def quantile(self, p: Values, upper: Mask = False) -> Array:
        def reached(k: Array, p: Array, upper: Array, *parameters: Array) -> Array:
            tail = self._with(*parameters).tail(k, upper)
            return np.where(upper, tail <= p * (1 + 1e-12), tail >= p * (1 - 1e-12))

        return first_count(reached, -1.0, self.largest(), p, upper, *self.parameters)

    def probability(self, event: Event) -> Array:
        first, last = event.counts()
        if last - first < 64:  # a difference of two tails would lose digits
            counts = np.arange(first, last + 1) if last >= first else np.array([-1.0])
            return flush(self._with(*(p[..., None] for p in self.parameters)).mass(counts).sum(axis=-1))
        return self.between(first - 1, last)


class Binomial(Count):
    """Parameters: trials, probability."""

    def largest(self) -> Array:
        return self.parameters[0]

    def centre(self) -> Array:
        return array(self.parameters[0] * self.parameters[1])

    def _tail(self, k: Array, upper: Mask) -> Array:
        n, p = self.parameters
        return Beta(k + 1, n - k).tail(p, np.logical_not(upper))

    def _log_mass(self, k: Array) -> Array:
        n, p = self.parameters
        return _log_binomial(k, n - k, LOGIT.forward(p))


class Poisson(Count):
    """Parameter: mean."""

    def centre(self) -> Array:
        return self.parameters[0]

    def _tail(self, k: Array, upper: Mask) -> Array:
        return Gamma(k + 1, 1.0).tail(self.centre(), np.logical_not(upper))

    def _log_mass(self, k: Array) -> Array:
        return array(-factorial_rest(k) - deviance(k, self.centre()))


class NegativeBinomial(Count):
    """Failures before success r. Parameters: r, and the logit of the success probability."""

    def centre(self) -> Array:
        return array(self.parameters[0] * np.exp(-self.parameters[1]))

    def _tail(self, k: Array, upper: Mask) -> Array:
        r, z = self.parameters
        return Beta(r, k + 1).link_tail(z, upper)

    def _log_mass(self, k: Array) -> Array:
        r, z = np.maximum(self.parameters[0], EDGE_SHAPE), self.parameters[1]
        return array(np.log(r / (r + k)) + _log_binomial(r, k, z))


def _sum_down(k: Array, n: Array, a: Array, b: Array) -> Array:
    """The beta-binomial masses from k down to 0, added."""
    top = BetaBinomial(n, a, b)._log_mass(k)
    j, n, a, b = k[:, None] - np.arange(k.max()), n[:, None], a[:, None], b[:, None]
    steps = np.where(j > 0, np.log(j * (b + (n - j)) / (n - j + 1)) - np.log(a + (j - 1)), -np.inf)
    return array(np.exp(top) + np.exp(top[:, None] + steps.cumsum(axis=1)).sum(axis=1))


def _summed(k: Array, *parameters: Array) -> Array:
    order, total = k.argsort(), np.empty(len(k))  # sums of like length share a block
    total[order] = in_blocks(_sum_down, 512, k[order], *(p[order] for p in parameters))
    return total


def _from_the_top(k: Array, n: Array, a: Array, b: Array) -> Array:
    tail = 1 - compute_where(1.0, n - k < _TERMS, _summed, n - k - 1, n, b, a) + np.zeros(len(k))
    return compute_where(tail, tail < 1e-3, beta_less, a, b, k + 1, n - k)


class BetaBinomial(Count):
    """Parameters: trials, and the two shapes."""

    def largest(self) -> Array:
        return self.parameters[0]

    def centre(self) -> Array:
        n, a, b = self.parameters
        return array(n * a / (a + b))

    def _tail(self, k: Array, upper: Mask) -> Array:
        n, a, b = np.maximum(self.parameters, EDGE_SHAPE)
        k, a, b = np.where(upper, [n - k - 1, b, a], [k, a, b])
        return either(k < _TERMS, _summed, _from_the_top, k, n, a, b)

    def _log_mass(self, k: Array) -> Array:
        n, a, b = self.parameters
        a, b = np.maximum(a, EDGE_SHAPE), np.maximum(b, EDGE_SHAPE)
        return array(_log_choose_rest(k, n - k) + beta_occam(a, b, k, n - k))


class BetaNegativeBinomial(Count):
    """Parameters: r, and the two shapes of the success probability."""

    def centre(self) -> Array:
        r, a, b = self.parameters
        return array(r * b / a)

    def _tail(self, k: Array, upper: Mask) -> Array:
        def by_trials(k: Array, upper: Array, r: Array, a: Array, b: Array) -> Array:
            # At most k failures come first if r + k trials hold r successes. That sum is often short.
            return BetaBinomial(r + k, a, b).tail(r - 1, ~upper)

        def by_integral(k: Array, upper: Array, r: Array, a: Array, b: Array) -> Array:
            return beta_less(*np.where(upper, [a, b, r, k + 1], [r, k + 1, a, b]))

        return either(k < 1e12, by_trials, by_integral, k, upper, *np.maximum(self.parameters, EDGE_SHAPE))

    def _log_mass(self, k: Array) -> Array:
        r, a, b = self.parameters
        return array(np.log(r / (r + k)) + _log_choose_rest(r, k) + beta_occam(a, b, r, k))
