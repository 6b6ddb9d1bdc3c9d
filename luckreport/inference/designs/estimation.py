"""How well one arm's posterior estimates the truth, and how often its data conflict with the prior."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from luckreport.families import Family
from luckreport.families.base import State
from luckreport.inference.conflict import Grade, conflict
from luckreport.inference.designs.one_arm import OneArm
from luckreport.inference.designs.outcomes import Outcomes, outcomes
from luckreport.numerics.arrays import Array, array, in_blocks, thinned
from luckreport.numerics.distribution import Continuous
from luckreport.posteriors.order import Order, Trend

_REACH = 30.0  # in normal scores: an expectation that is barely finite has much of its sum far out
_NEAR_ZERO = array([1e-70, 1e-60])  # as shares of a typical τ
_FAR_TAIL = array([1e-250, 1e-200])


class Estimation(NamedTuple):
    """An entry per truth. Coverage and width are the HDI union's; bias and RMSE the posterior mean's."""

    p_strong_conflict: Array
    coverage: Array
    expected_width: Array
    bias_lower: Array
    bias_upper: Array
    rmse_lower: Array
    rmse_upper: Array


def estimation(rule: OneArm, n: float, truths: Array, level: float, conflict_alpha: float) -> Estimation:
    nodes = outcomes(rule.family, n, truths, 751).tau
    errors = in_blocks(partial(_errors, rule, n), max(1, 4000 // nodes.shape[1]), truths)
    return Estimation(
        _strong_conflict(rule, n, truths, nodes, conflict_alpha),
        _coverage(rule, n, truths, nodes, level),
        _expected_width(rule, n, truths, level),
        *errors,
    )


def _strong_conflict(rule: OneArm, n: float, truths: Array, nodes: Array, alpha: float) -> Array:
    if conflict(rule.given(n, nodes[0, nodes.shape[1] // 2]), alpha).grade == Grade.UNGRADED:
        return np.full(len(truths), np.nan)

    def surprise(tau: Array) -> Array:
        clash = conflict(rule.given(n, tau), alpha)
        distance = np.fmax(np.abs(1 - clash.tail_upper / alpha), 1e-12)
        return np.where(clash.grade == Grade.STRONG, distance, -distance)

    return rule.chance(n, truths, rule.changes(surprise, rule.grid(n, nodes, 17)))


def _coverage(rule: OneArm, n: float, truths: Array, nodes: Array, level: float) -> Array:
    def depth(tau: Array, truth: Array) -> Array:
        union = rule.given(n, tau).hdi(level)
        inside = np.minimum(truth - union.lower, union.upper - truth)
        return np.nan_to_num(array(inside / (union.upper - union.lower)))

    return rule.chance(n, truths, rule.changes(depth, nodes[:, thinned(nodes.shape[1], 65)], truths))


def _expected_width(rule: OneArm, n: float, truths: Array, level: float) -> Array:
    def width(tau: Array) -> Array:
        distinct, back = np.unique(tau, return_inverse=True)
        union = rule.given(n, distinct).hdi(level)
        return array(union.upper - union.lower)[back]

    return _expectation(width, outcomes(rule.family, n, truths, 751), _order_at_zero(rule.family, n))


def _errors(rule: OneArm, n: float, truths: Array) -> Array:
    """Bounds on the bias and on the root mean squared error, as four rows."""
    likely, order = outcomes(rule.family, n, truths, 241, _REACH), _order_at_zero(rule.family, n)

    def moment(state: State, _: Array, row: Array, power: int) -> Array:
        n0, tau0 = array(state.n0)[..., None], array(state.tau0)[..., None]

        def error(tau: Array) -> Array:
            mean = rule.family.posterior(State(n0, tau0, n=n, tau=tau)).mean()
            return array((mean - truths[row, None]) ** power)

        return _expectation(error, Outcomes(likely.tau[row], likely.weights[row]), order)

    posteriors, rows = rule.given(n, likely.tau[:, -1]), np.arange(len(truths))
    bias = posteriors.bound(partial(moment, power=1), Order(Trend.RISING), rows)
    squared = posteriors.bound(partial(moment, power=2), Order(), rows)
    return array([bias.lower, bias.upper, np.sqrt(squared.lower), np.sqrt(squared.upper)])


def _order_at_zero(family: Family, n: float) -> float | None:
    """The m for which P(τ <= t) goes as t^m towards 0. None unless τ is a positive measurement."""
    distribution = family.sampling(1.0, n)
    if not isinstance(distribution, Continuous) or family.y_domain[0] < 0:
        return None
    log_t = distribution.link_quantile(_FAR_TAIL, False)
    return float(np.log(_FAR_TAIL[1] / _FAR_TAIL[0]) / (log_t[1] - log_t[0]))


def _expectation(f: Callable[[Array], Array], likely: Outcomes, order_at_zero: float | None) -> Array:
    """E f(τ). Where f grows as τ^-k towards 0, as 1 / τ does, that is infinite if k reaches τ's own order."""
    total = likely.expect(f(likely.tau))
    if order_at_zero is None:
        return total
    near_zero = f(likely.tau[..., [likely.tau.shape[-1] // 2]] * _NEAR_ZERO)
    growth = np.log(near_zero[..., 0] / near_zero[..., 1]) / np.log(_NEAR_ZERO[1] / _NEAR_ZERO[0])
    return np.where(growth > order_at_zero * (1 - 1e-9), np.inf, total)
