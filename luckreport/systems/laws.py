"""The law of how many of a component's units fail, when they share one uncertain parameter.

Given the chance q that one fails, the number is binomial. A law averages that over the distribution of q,
and runs along a new last axis from 0 to `units`. Each chance of *at least* k keeps its relative precision.
A system's chance of failure needs no more, since it is a sum of those with positive weights.
"""

from functools import partial, singledispatch
from typing import NamedTuple

import numpy as np
from scipy import special

from luckreport.numerics.arrays import Array, Values, array
from luckreport.numerics.beta import Beta
from luckreport.numerics.distribution import EDGE_SHAPE, ParameterDistribution
from luckreport.numerics.gamma import Gamma, log_gamma_range
from luckreport.numerics.links import LOGIT
from luckreport.numerics.mixture import Mixture
from luckreport.numerics.quadrature import landmarks
from luckreport.numerics.special import gamma_rest
from luckreport.numerics.tabulated import Tabulated

LOG_LIMIT = 700.0  # within floating-point range
_DEPTH = 23.0  # the trapezoids leave out about 1e-10
_BLOCK = 60_000  # nodes times units at a time, which stay within the processor's cache


class Hazard(NamedTuple):
    """q = 1 - exp(-H), where log H = `slope` log θ + `offset`. A θ that is a chance is q itself."""

    slope: float = 1.0
    offset: Values = 0.0


def _ways(units: int) -> Array:
    return array(special.comb(units, np.arange(units + 1)))


def _with_no_failure(law: Array) -> Array:
    """From the chances of 1, 2 and more."""
    return np.concatenate([np.maximum(1 - law.sum(axis=-1, keepdims=True), 0), law], axis=-1)


@singledispatch
def failed_units(distribution: ParameterDistribution, hazard: Hazard, units: int) -> Array:
    """Under this distribution of θ."""
    raise TypeError(f"A {type(distribution).__name__} gives no law of failed units.")


@failed_units.register
def _under_beta(distribution: Beta, hazard: Hazard, units: int) -> Array:
    """The beta-binomial, by rising factorials."""

    def log_rising(x: Array) -> Array:
        factors = np.log(x[..., None] + np.arange(units))
        return np.concatenate([np.zeros((*x.shape, 1)), factors.cumsum(axis=-1)], axis=-1)

    a, b = (array(np.maximum(shape, EDGE_SHAPE)) for shape in (distribution.a, distribution.b))
    logs = log_rising(a) + log_rising(b)[..., ::-1] - log_rising(array(a + b))[..., -1:]
    return array(_ways(units) * np.exp(logs))


@failed_units.register
def _under_mixture(distribution: Mixture, hazard: Hazard, units: int) -> Array:
    law = array(0.0)
    for log_weight, part in zip(distribution.log_weights, distribution.parts, strict=True):
        weight = np.exp(log_weight)[..., None]
        law = law + np.where(weight > 0, weight * failed_units(part, hazard, units), 0.0)
    return law


@failed_units.register
def _under_table(distribution: Tabulated, hazard: Hazard, units: int) -> Array:
    is_chance = distribution.link is LOGIT

    def log_pattern(z: Array, failed: Array, offset: Array) -> Array:
        """Of the chance that `failed` given units fail, and no other."""
        if is_chance:
            return array(failed * special.log_expit(z) + (units - failed) * special.log_expit(-z))
        log_hazard = np.minimum(hazard.slope * z + offset, LOG_LIMIT / 2)
        cumulative = np.exp(log_hazard)
        return array(
            failed * (log_hazard + np.log(special.exprel(-cumulative))) - (units - failed) * cumulative
        )

    def marks(failed: Array, offset: Array) -> Array:
        return landmarks(-offset / hazard.slope, np.full(offset.shape, 0.4 / abs(hazard.slope)))

    by_count = Tabulated(distribution.table, distribution.rows[..., None])
    offset = array(np.maximum(hazard.offset, -2 * LOG_LIMIT))[..., None]
    patterns = by_count.expectation(log_pattern, np.arange(1.0, units + 1), offset, marks=marks)
    return _with_no_failure(_ways(units)[1:] * patterns)


@failed_units.register
def _under_gamma(distribution: Gamma, hazard: Hazard, units: int) -> Array:
    """A conjugate prior makes H itself a gamma variable."""
    return under_gamma_hazard(
        distribution.shape, hazard.slope * distribution.log_scale + hazard.offset, units
    )


def at_hazard(log_hazard: Array, units: int) -> Array:
    """Where H is known."""
    hazard, failed = np.exp(np.minimum(log_hazard, LOG_LIMIT))[..., None], np.arange(units + 1)
    return array(_ways(units) * (-np.expm1(-hazard)) ** failed * np.exp(-hazard) ** (units - failed))


def under_gamma_hazard(shape: Values, log_scale: Values, units: int) -> Array:
    """Where H is a scale times G ~ Gamma(shape, 1).

    The closed form is an alternating sum, which loses k digits for each leading zero of q. So this takes the
    trapezoidal rule in log G, whose error falls exponentially with the step for such a smooth integrand
    (Trefethen and Weideman 2014). For a small q the integrand is the density of Gamma(shape + k): that sets
    the step and the range. Where q reaches 1 early, the range starts below that place.
    """
    a, log_s = np.broadcast_arrays(np.maximum(shape, EDGE_SHAPE), np.minimum(log_scale, LOG_LIMIT))
    whole, a, log_s = a.shape, a.ravel(), log_s.ravel()
    if units == 1:
        return _with_no_failure(-np.expm1(-a * np.log1p(np.exp(log_s))).reshape(*whole, 1))
    span = partial(log_gamma_range, depth=_DEPTH)
    first = np.maximum(span(a)[0], np.minimum(span(a + 1)[0], -log_s - _DEPTH / (a + 1)))
    last = span(a + units)[1]
    counts = 8 * np.ceil((last - first) * np.sqrt(a + units + 4) / (0.8 * 8))
    law = np.full((len(a), units), np.nan)
    for count in np.unique(counts[np.isfinite(counts)]).astype(int):
        rows = np.flatnonzero(counts == count)
        for some in np.array_split(rows, min(len(rows) * count * units // _BLOCK + 1, len(rows))):
            step = (last[some] - first[some])[:, None] / count
            log_g = first[some, None] + step * (np.arange(count) + 0.5)
            law[some] = _summed(a[some, None], log_s[some, None], log_g, units) * step
    return _with_no_failure((law * _ways(units)[1:]).reshape(*whole, units))


def _summed(a: Array, log_s: Array, log_g: Array, units: int) -> Array:
    """The density times q^k (1 - q)^(units - k), added up over the nodes, for k from 1."""
    centred = log_g - np.log(a)
    term = np.exp(a * (centred - np.expm1(centred)) - gamma_rest(a))
    q = -np.expm1(-np.exp(log_g + log_s))
    survival = [np.ones(q.shape)]
    for _ in range(units - 1):
        survival.append(survival[-1] * (1 - q))
    sums = []
    for others_survive in reversed(survival):
        term *= q
        sums.append(np.einsum("rn,rn->r", term, others_survive))
    return np.stack(sums, axis=-1)


def with_common_cause(law: Array, beta: Values) -> Array:
    """All units fail together with chance βq, and otherwise each with chance (1 - β)q.

    `law` is for one unit more, without a common cause. Where that extra unit fails, all do with chance β.
    Otherwise each failure among the real units is kept with chance 1 - β. No moments need subtracting.
    """
    units, beta = law.shape[-1] - 2, array(beta)[..., None]
    extra_fails = np.arange(units + 2) / (units + 1)
    with_extra, without = (law * extra_fails)[..., 1:], (law * (1 - extra_fails))[..., :-1]
    no_shock = without + (1 - beta) * with_extra
    kept = np.zeros(no_shock.shape)
    for failed in reversed(range(units + 1)):  # Horner's rule for the generating function
        kept = beta * kept + (1 - beta) * np.roll(kept, 1, axis=-1)
        kept[..., 0] += no_shock[..., failed]
    kept[..., -1] += (beta * with_extra).sum(axis=-1)
    return kept


def at_least(law: Array) -> Array:
    """The chances that at least 1, 2 and more fail."""
    return array(law[..., :0:-1].cumsum(axis=-1)[..., ::-1])
