"""Distributions of counts: sampling distributions and their conjugate predictives."""

from abc import abstractmethod
from typing import Self

import numpy as np
from scipy import special

from luckreport.numerics.arrays import (
    Array,
    Mask,
    Values,
    array,
    compute_where,
    either,
    in_blocks,
    swap_where,
)
from luckreport.numerics.beta import Beta, beta_less
from luckreport.numerics.distribution import EDGE_SHAPE, Distribution, flush
from luckreport.numerics.events import Event
from luckreport.numerics.gamma import Gamma
from luckreport.numerics.links import LOGIT
from luckreport.numerics.roots import first_count
from luckreport.numerics.special import beta_occam, deviance, factorial_rest

_TERMS = 600  # a longer sum is slower than the integral
_SHORT_RANGE = 64  # fewer counts are added one by one, since a difference of two tails would lose digits
_TIE = 1e-12  # a tail this close to p, relatively, equals it but for rounding


class Count(Distribution):
    """A distribution on 0, 1, ..., `largest`."""

    @abstractmethod
    def mass(self, k: Values) -> Array:
        """P(X = k)."""

    def largest(self) -> Values:
        return np.inf

    def probability(self, event: Event) -> Array:
        """Unlike a measurement's, it depends on whether the event includes its ends."""
        first, last = event.counts()
        return self.between(first - 1, last)

    def masses(self, first: Values, number: int) -> Array:
        """Of so many counts from `first` on, along the last axis, where the parameters have length 1.

        A subclass may be quicker than `mass`, at an absolute accuracy of 1e-12.
        """
        return self.mass(first + np.arange(number))


def reaches(tail: Array, p: Values, upper: Mask) -> Array:
    """Whether a count with this tail is at or above the quantile for `p`."""
    return np.where(upper, tail <= p * (1 + _TIE), tail >= p * (1 - _TIE))


class _Parametric(Count):
    """Gives a count's methods from two formulas. It rebuilds itself for just the elements that need them."""

    def __init__(self, *parameters: Values) -> None:
        self._parameters = [array(value) for value in parameters]  # as the subclass's constructor takes them

    @abstractmethod
    def _tail(self, k: Array, upper: Mask) -> Array:
        """A tail at 0 <= k < `largest`. The arguments and parameters are flat arrays of one length."""

    @abstractmethod
    def _log_mass(self, k: Array) -> Array: ...

    def _with(self, *parameters: Array) -> Self:
        return type(self)(*parameters)

    def raw_tail(self, x: Values, upper: Mask) -> Array:
        def tail_inside(k: Array, upper: Array, *parameters: Array) -> Array:
            return self._with(*parameters)._tail(k, upper)

        k = np.floor(array(x))
        inside = (k >= 0) & (k < self.largest())
        certain = (k < 0) == upper  # outside the support, a tail is 1 or 0
        tail_outside = np.where(certain, 1.0, np.zeros(np.broadcast(*self._parameters).shape))
        return compute_where(tail_outside, inside, tail_inside, k, upper, *self._parameters)

    def mass(self, k: Values) -> Array:
        return np.where((k >= 0) & (k <= self.largest()), np.exp(self._log_mass(array(k))), 0.0)

    def quantile(self, p: Values, upper: Mask = False) -> Array:
        def reached(k: Array, p: Array, upper: Array, *parameters: Array) -> Array:
            return reaches(self._with(*parameters).tail(k, upper), p, upper)

        return first_count(reached, -1.0, self.largest(), p, upper, *self._parameters)

    def probability(self, event: Event) -> Array:
        first, last = event.counts()
        if last - first < _SHORT_RANGE:
            counts = np.arange(first, last + 1) if last >= first else np.array([-1.0])  # -1 has no mass
            with_count_axis = self._with(*(parameter[..., None] for parameter in self._parameters))
            return flush(with_count_axis.mass(counts).sum(axis=-1))
        return super().probability(event)


def _log_binomial_peak(successes: Values, failures: Values) -> Array:
    """The log of the binomial probability of this outcome, at the p that suits it best."""
    return array(factorial_rest(successes + failures) - factorial_rest(successes) - factorial_rest(failures))


def _log_binomial(successes: Values, failures: Values, logit: Values) -> Array:
    """The peak less a deviance: Loader's saddle-point form, in which no large terms cancel."""
    n = successes + failures
    misfit = deviance(successes, n * special.expit(logit)) + deviance(failures, n * special.expit(-logit))
    return array(_log_binomial_peak(successes, failures) - misfit)


class Binomial(_Parametric):
    """Successes in `trials`, each with probability `p`."""

    def __init__(self, trials: Values, p: Values) -> None:
        super().__init__(trials, p)
        self.trials, self.p = self._parameters

    def largest(self) -> Array:
        return self.trials

    def centre(self) -> Array:
        return array(self.trials * self.p)

    def _tail(self, k: Array, upper: Mask) -> Array:
        # More than k succeed if the (k + 1)th smallest of the trials' uniform variables is below p.
        return Beta(k + 1, self.trials - k).tail(self.p, np.logical_not(upper))

    def _log_mass(self, k: Array) -> Array:
        return _log_binomial(k, self.trials - k, LOGIT.forward(self.p))


class Poisson(_Parametric):
    """Events, of which `expected` is the mean number."""

    def __init__(self, expected: Values) -> None:
        super().__init__(expected)
        (self.expected,) = self._parameters

    def centre(self) -> Array:
        return self.expected

    def _tail(self, k: Array, upper: Mask) -> Array:
        # There are more than k events if event k + 1 of a unit-rate process comes by the time `expected`.
        return Gamma(k + 1, 1.0).tail(self.expected, np.logical_not(upper))

    def _log_mass(self, k: Array) -> Array:
        return array(-factorial_rest(k) - deviance(k, self.expected))


class NegativeBinomial(_Parametric):
    """Failures before success number `r`. `logit` is that of the success probability."""

    def __init__(self, r: Values, logit: Values) -> None:
        super().__init__(r, logit)
        self.r, self.logit = self._parameters

    def centre(self) -> Array:
        return array(self.r * np.exp(-self.logit))

    def _tail(self, k: Array, upper: Mask) -> Array:
        return Beta(self.r, k + 1).link_tail(self.logit, upper)

    def masses(self, first: Values, number: int) -> Array:
        """Each mass follows from the one below it by a ratio."""
        k, start = first + np.arange(number), np.maximum(array(first), 0)
        log_ratios = np.log((np.maximum(self.r, EDGE_SHAPE) + (k - 1)) / k) + special.log_expit(-self.logit)
        logs = self._log_mass(start) + np.where(k > start, log_ratios, 0.0).cumsum(axis=-1)
        return np.where(k >= 0, np.exp(logs), 0.0)

    def _log_mass(self, k: Array) -> Array:
        r = np.maximum(self.r, EDGE_SHAPE)
        return array(np.log(r / (r + k)) + _log_binomial(r, k, self.logit))


def _sum_down(k: Array, n: Array, a: Array, b: Array) -> Array:
    """The beta-binomial masses from k down to 0, added. Each follows from the one above it by a ratio."""
    log_top = BetaBinomial(n, a, b)._log_mass(k)
    j = k[:, None] - np.arange(k.max())  # (rows, terms)
    n, a, b = n[:, None], a[:, None], b[:, None]
    log_ratios = np.where(j > 0, np.log(j * (b + (n - j)) / (n - j + 1)) - np.log(a + (j - 1)), -np.inf)
    return array(np.exp(log_top) + np.exp(log_top[:, None] + log_ratios.cumsum(axis=1)).sum(axis=1))


def _short_lower_tail(k: Array, n: Array, a: Array, b: Array) -> Array:
    order, total = k.argsort(), np.empty(len(k))  # sums of like length share a block
    total[order] = in_blocks(_sum_down, 512, k[order], n[order], a[order], b[order])
    return total


def _long_lower_tail(k: Array, n: Array, a: Array, b: Array) -> Array:
    """1 less the upper tail, if that is a short sum and costs at most three digits. Else an integral."""
    tail = 1 - compute_where(np.ones(len(k)), n - k < _TERMS, _short_lower_tail, n - k - 1, n, b, a)
    return compute_where(tail, tail < 1e-3, beta_less, a, b, k + 1, n - k)


class BetaBinomial(_Parametric):
    """Successes in `trials`, with a success probability from Beta(a, b)."""

    def __init__(self, trials: Values, a: Values, b: Values) -> None:
        super().__init__(trials, a, b)
        self.trials, self.a, self.b = self._parameters

    def largest(self) -> Array:
        return self.trials

    def centre(self) -> Array:
        return array(self.trials * self.a / (self.a + self.b))

    def _tail(self, k: Array, upper: Mask) -> Array:
        n, a, b = self.trials, np.maximum(self.a, EDGE_SHAPE), np.maximum(self.b, EDGE_SHAPE)
        # An upper tail of the successes is a lower tail of the failures.
        k = np.where(upper, n - k - 1, k)
        a, b = swap_where(upper, a, b)
        return either(k < _TERMS, _short_lower_tail, _long_lower_tail, k, n, a, b)

    def masses(self, first: Values, number: int) -> Array:
        """Each mass follows from the one below it by a ratio."""
        n, a, b = self.trials, np.maximum(self.a, EDGE_SHAPE), np.maximum(self.b, EDGE_SHAPE)
        k = first + np.arange(number)
        below = np.clip(k - 1, 0, np.maximum(n - 1, 0))
        log_ratios = np.log((a + below) / (below + 1)) - np.log((b + (n - 1 - below)) / (n - below))
        log_ratios = np.where((k > np.maximum(first, 0)) & (k <= n), log_ratios, 0.0)
        logs = self._log_mass(np.clip(array(first), 0, n)) + log_ratios.cumsum(axis=-1)
        return np.where((k >= 0) & (k <= n), np.exp(logs), 0.0)

    def _log_mass(self, k: Array) -> Array:
        a, b = np.maximum(self.a, EDGE_SHAPE), np.maximum(self.b, EDGE_SHAPE)
        failures = self.trials - k
        return array(_log_binomial_peak(k, failures) + beta_occam(a, b, k, failures))


class BetaNegativeBinomial(_Parametric):
    """Failures before success number `r`, with a success probability from Beta(a, b)."""

    def __init__(self, r: Values, a: Values, b: Values) -> None:
        super().__init__(r, a, b)
        self.r, self.a, self.b = self._parameters

    def centre(self) -> Array:
        return array(self.r * self.b / self.a)

    def _tail(self, k: Array, upper: Mask) -> Array:
        def by_trials(k: Array, upper: Array, r: Array, a: Array, b: Array) -> Array:
            # At most k failures come first if r + k trials hold r successes. That sum is often short.
            return BetaBinomial(r + k, a, b).tail(r - 1, ~upper)

        def by_integral(k: Array, upper: Array, r: Array, a: Array, b: Array) -> Array:
            # At most k failures come first if Beta(r, k + 1) is below the success probability.
            smaller_a, larger_a = swap_where(upper, r, a)
            smaller_b, larger_b = swap_where(upper, k + 1, b)
            return beta_less(smaller_a, smaller_b, larger_a, larger_b)

        r, a, b = np.maximum(self._parameters, EDGE_SHAPE)
        return either(
            k < 1e12, by_trials, by_integral, k, upper, r, a, b
        )  # beyond it, r + k may round r away

    def _log_mass(self, k: Array) -> Array:
        r = self.r
        return array(np.log(r / (r + k)) + _log_binomial_peak(r, k) + beta_occam(self.a, self.b, r, k))
