"""Log-gamma arithmetic that stays exact when its arguments reach 1e9.

The large terms of log Γ cancel in every probability. So they are cancelled by hand, which leaves a small
remainder (`gamma_rest`) and a `deviance`. An Occam factor is a marginal likelihood over the peak likelihood.
"""

import numpy as np
from scipy import special

from luckreport.numerics.arrays import Array, Values, array, either
from luckreport.numerics.distribution import EDGE_SHAPE


def _stirling(a: Array) -> Array:
    """`gamma_rest` by Stirling's series. For a > 30 the first term left out is below 1e-16."""
    r = 1 / (a * a)
    return array(0.5 * np.log(2 * np.pi / a) + (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r / 1680))) / a)


def gamma_rest(a: Values) -> Array:
    """log Γ(a) - a log a + a: what is left of log Γ without its large terms."""
    return either(a > 30, _stirling, lambda a: special.gammaln(a) - special.xlogy(a, a) + a, a)


def factorial_rest(k: Values) -> Array:
    """log k! - k log k + k."""
    return np.where(k > 0, gamma_rest(k) + np.log(k), 0.0)


def deviance(x: Values, mean: Values) -> Array:
    """x log(x / mean) - x + mean, which is 0 at x = mean and positive elsewhere."""
    return array(special.rel_entr(x, mean) + (mean - x))


def _rest_gained(a: Values, k: Values) -> Array:
    return np.where(k > 0, gamma_rest(a + k) - gamma_rest(a), 0.0)


def gamma_occam(shape: Values, rate: Values, k: Values, t: Values) -> Array:
    """log E[λ^k exp(-λt)] for λ ~ Gamma(shape, rate), less its log at λ = k / t (at λ = k if t is 0)."""
    pooled = (shape + k) / (rate + t)
    data = np.where(t > 0, deviance(k, t * pooled), special.xlogy(k, k / pooled))
    gained = _rest_gained(shape, k) - deviance(shape, rate * pooled) - data
    return np.where(rate + t > 0, gained, np.where(k > 0, np.inf, 0.0))


def beta_occam(a: Values, b: Values, s: Values, f: Values) -> Array:
    """log E[p^s (1 - p)^f] for p ~ Beta(a, b), less its log at the best p."""
    total = a + b + s + f
    p, q = (a + s) / total, (b + f) / total
    prior_misfit = deviance(a, (a + b) * p) + deviance(b, (a + b) * q)
    data_misfit = deviance(s, (s + f) * p) + deviance(f, (s + f) * q)
    misfit = prior_misfit + data_misfit
    return array(_rest_gained(a, s) + _rest_gained(b, f) - _rest_gained(a + b, s + f) - misfit)


def log_rising(a: Values, k: Values) -> Array:
    """log Γ(a + k) - log Γ(a)."""
    growth = special.xlog1py(a, k / np.maximum(a, EDGE_SHAPE)) + special.xlogy(k, a + k) - k
    return array(_rest_gained(a, k) + growth)


def digamma_gain(a: Array, k: Array) -> Array:
    """ψ(a + k) - ψ(a), the slope of `log_rising` in a."""
    series = np.log1p(k / a) + k / (2 * a * (a + k)) + (1 / a**2 - 1 / (a + k) ** 2) / 12
    return array(np.where(a > 1e3, series, special.digamma(a + k) - special.digamma(a)))


def shape_information(shape: Values) -> Array:
    """What one shape of a gamma or beta contributes to an effective sample size, as a factor.

    It is shape - 1 times an integral that grows as 1 / (shape - 1): 1 above a shape of 1, and 0 at 1. Below,
    the integral diverges.
    """
    return np.select([np.abs(shape - 1) < 1e-12, np.greater(shape, 1)], [0.0, 1.0], np.nan)
