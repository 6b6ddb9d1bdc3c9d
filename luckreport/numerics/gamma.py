"""A gamma variable seen through a power: gamma, inverse gamma and their relatives.

Throughout, g is a value of Gamma(a, 1) and w is its log.
"""

from functools import partial

import numpy as np
from numpy.polynomial import Chebyshev
from scipy import special

from luckreport.numerics.arrays import Array, Mask, Values, array, compute_where, either, once_each
from luckreport.numerics.distribution import (
    EDGE_SHAPE,
    OUTSIDE_BULK,
    ConjugateDistribution,
    repair_quantile,
    solve_width,
)
from luckreport.numerics.links import LOG
from luckreport.numerics.special import deviance, gamma_rest

_FAR = -660.0  # below this log, x underflows and the first term of the series is exact
_LARGE = 1e5  # above this shape, SciPy's far lower tail needs correcting
_BATCH = 200  # rows, from which it pays to look for what they have in common


def _log_series(w: Array, a: Array) -> Array:
    """The log of the first term in the lower tail's series, g^a / Γ(a + 1)."""
    return array(a * w - special.gammaln(a + 1))


def _temme(g: Array, a: Array) -> Array:
    """Temme's uniform expansion of the lower tail."""
    root = np.sqrt(2 * deviance(a, g))
    correction = a / (g - a) + np.sqrt(a) / root - 1 / (540 * a)
    return array(special.ndtr(-root) - np.exp(-root * root / 2) / np.sqrt(2 * np.pi * a) * correction)


def _tail(w: Values, a: Array, upper: bool) -> Array:
    """A tail of Gamma(a, 1) at exp(w)."""
    g = np.exp(w)
    tail = (special.gammaincc if upper else special.gammainc)(a, g)
    series = np.expm1 if upper else np.exp
    tail = compute_where(tail, w < _FAR, lambda w, a: np.abs(series(_log_series(w, a))), w, a)
    if (a > _LARGE).any():
        # SciPy cuts its series short here: at shape 1e9, five deviations down, it is 72% too low.
        beyond = (a > _LARGE) & (g < a - 4 * np.sqrt(a))
        corrected = (lambda g, a: 1 - _temme(g, a)) if upper else _temme
        tail = compute_where(tail, beyond, corrected, g, a)
    return tail


_lower_tail, _upper_tail = partial(_tail, upper=False), partial(_tail, upper=True)


def _invert_series(log_p: Array, a: Array) -> Array:
    return array((log_p + special.gammaln(a + 1)) / a)


def _repair(w: Array, p: Array, a: Array) -> Array:
    return repair_quantile(_lower_tail, w, p, a**-0.5, a)


def _scipy_quantile(a: Array, p: Values, upper: Mask) -> Array:
    return either(upper, special.gammainccinv, special.gammaincinv, a, p)


def _log_quantile(p: Values, a: Array, upper: Mask) -> Array:
    """SciPy's inverse, replaced where g underflows and solved anew where SciPy's lower tail is wrong."""
    w = np.log(once_each(_scipy_quantile, a, p, upper))
    log_below = np.where(upper, np.log1p(-p), np.log(p))
    w = compute_where(w, w < _FAR, _invert_series, log_below, a)
    doubtful = (a > _LARGE) & (log_below < -9) & np.isfinite(log_below)  # from 3.7 deviations down
    return compute_where(w, doubtful, _repair, w, np.exp(log_below), a)


def _equal_density(width: Array, k: Array) -> tuple[Array, Array]:
    """Logs of the two points, `width` apart, at which g^k exp(-g) is equal."""
    upper = np.log(-width / np.expm1(-width / k))
    return upper - width / k, upper


def _outside(width: Array, a: Array, k: Array) -> Array:
    lower, upper = _equal_density(width, k)
    return array(_lower_tail(lower, a) + _upper_tail(upper, a))


def _normal_width(level: Values, a: Array, k: Array) -> Array:
    """That of a normal interval, widened for skewness."""
    return array(-2 * special.ndtri((1 - level) / 2) * np.sqrt((k + 0.55) * np.maximum(1, k / a)))


def _interpolated_width(level: float, a: Array, k: Array) -> Array:
    """The width is smooth in log k, so a few exact ones give the rest to about the solver's tolerance."""

    def log_width(log_k: Array) -> Array:
        own_k = np.exp(log_k)
        own_a = own_k + (a - k)[k.argmin()]
        return np.log(solve_width(_outside, _normal_width(level, own_a, own_k), level, own_a, own_k))

    log_k = np.log(k)
    return array(np.exp(Chebyshev.interpolate(log_width, 20, [log_k.min(), log_k.max()])(log_k)))


def _width(level: Array, a: Array, k: Array) -> Array:
    """The HDI's width in g, for flat arrays. The density is proportional to g^k exp(-g), with k > 0.

    Every width is solved for. A better first guess only saves steps.
    """
    to_rows: Array | slice = slice(None)
    is_batch = len(a) > _BATCH and level.min() == level.max()
    if is_batch:  # its rows often share a shape
        _, first, to_rows = np.unique(a, return_index=True, return_inverse=True)
        level, a, k = level[first], a[first], k[first]
    start = _normal_width(level, a, k)
    if is_batch and np.count_nonzero(usual := (a > 1) & (k > 1) & (k < _LARGE)) > 10 * _BATCH:
        start[usual] = _interpolated_width(level[0], a[usual], k[usual])
    return solve_width(_outside, start, level, a, k)[to_rows]


def log_gamma_range(shape: Array, depth: float) -> tuple[Array, Array]:
    """Just outside the two values of w at which its density has fallen by exp(-`depth`)."""
    fall = depth / shape
    normal = np.sqrt(2 * fall)
    return np.log(shape) - fall - np.minimum(normal, 1), np.log(shape) + np.log1p(fall + normal)


class Gamma(ConjugateDistribution):
    """`scale` times Gamma(shape, 1) to the `power`.

    An inverse gamma's mean divides by shape - 1, which rounding ruins where the shape is next to 1. A caller
    that knows this difference passes it as `shape_less_one`.
    """

    link = LOG

    def __init__(
        self, shape: Values, scale: Values, power: float = 1.0, shape_less_one: Array | None = None
    ) -> None:
        self._shape_less_one = shape_less_one
        self.shape, self.scale, self.power = array(shape), array(scale), power
        self._shape = np.maximum(self.shape, EDGE_SHAPE)
        self.log_scale = np.minimum(np.maximum(np.log(self.scale), -1e290), 1e290)

    def link_tail(self, z: Values, upper: Mask) -> Array:
        w = (z - self.log_scale) / self.power
        return either(upper != (self.power < 0), _upper_tail, _lower_tail, w, self._shape)

    def link_quantile(self, p: Values, upper: Mask) -> Array:
        return array(self.log_scale + self.power * _log_quantile(p, self._shape, upper != (self.power < 0)))

    def log_density(self, x: Values) -> Array:
        g = np.exp((np.log(x) - self.log_scale) / self.power)
        return array(-gamma_rest(self._shape) - deviance(self._shape, g) - np.log(x * abs(self.power)))

    def quick_density(self, x: Array) -> Array:
        """From the peak of the density of w, so that a large shape loses few digits."""
        a = self._shape
        from_peak = (np.log(x) - (self.log_scale + self.power * np.log(a))) / self.power
        return array(np.exp(a * (from_peak - np.expm1(from_peak)) - gamma_rest(a)) / (x * abs(self.power)))

    def bulk(self) -> Array:
        """The density of w is log-concave, so a tail is at most the share to which that has fallen."""
        lower, upper = log_gamma_range(self._shape, -np.log(OUTSIDE_BULK))
        w = [lower, np.log(self._shape), upper]
        return array(
            [np.exp(self.log_scale + self.power * each) for each in (w if self.power > 0 else w[::-1])]
        )

    def centre(self) -> Array:
        return array(self.scale * self._shape**self.power)

    def mean(self) -> Array:
        if self.power == -1 and (excess := self._shape_less_one) is not None:
            return np.where(excess > 0, self.scale / excess, np.inf)
        finite = self.shape + self.power > 0
        return np.where(finite, self.scale * special.poch(self.shape, self.power), np.inf)

    def mode(self) -> Array:
        return array(self.scale * np.maximum(self.shape - self.power, 0) ** self.power)

    def reciprocal_mean(self) -> Array:
        return Gamma(self.shape, 1 / self.scale, -self.power, self._shape_less_one).mean()

    def sd(self) -> Array:
        a, p = self.shape, self.power
        if p == 1:
            return array(self.scale * np.sqrt(a))
        if p == -1:
            return np.where(a > 2, self.mean() / np.sqrt(a - 2), np.inf)
        # log(E[X²] / E[X]²) is a second difference of log Γ; for a large shape, its derivative.
        m = a + p
        exact = gamma_rest(m + p) - 2 * gamma_rest(m) + gamma_rest(a) + deviance(m + p, m) + deviance(a, m)
        excess = np.where(a > 1e4 * abs(p) + 100, p * p * (1 + (0.5 + 1 / (6 * m)) / m) / m, exact)
        return np.where(m + p > 0, self.mean() * np.sqrt(np.expm1(excess)), np.inf)

    def hdi(self, level: Values) -> tuple[Array, Array]:
        """The density is proportional to g^k exp(-g). It has a peak if k > 0, and else falls from g = 0."""
        k = self._shape - self.power
        lower, upper = _equal_density(compute_where(np.nan, k > 0, _width, level, self._shape, k), k)
        lower = np.where(k > 0, lower, -np.inf)
        upper = compute_where(upper, k <= 0, lambda p, a: _log_quantile(p, a, True), 1 - level, self._shape)
        first, last = (np.exp(self.log_scale + self.power * w) for w in (lower, upper))
        return (first, last) if self.power > 0 else (last, first)
