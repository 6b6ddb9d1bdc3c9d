"""How well one arm's posterior estimates the truth, and how often its data conflict with the prior."""

from collections.abc import Callable
from functools import partial
from itertools import cycle
from typing import NamedTuple, cast

import numpy as np

from luckreport.families import Family
from luckreport.inference.conflict import Conflict, Grade, conflict
from luckreport.inference.designs.one_arm import OneArm
from luckreport.inference.designs.outcomes import Outcomes, outcomes
from luckreport.inference.designs.prediction import in_columns
from luckreport.inference.designs.region import Region
from luckreport.numerics.arrays import Array, array, in_blocks, thinned
from luckreport.numerics.distribution import Continuous
from luckreport.numerics.interpolation import Curves
from luckreport.numerics.roots import crossings
from luckreport.posteriors import ConjugateSet
from luckreport.posteriors.base import HasHdi, Record
from luckreport.posteriors.order import Order, Trend
from luckreport.priors.mixture import MixturePrior

_REACH = 30.0  # in normal scores: an expectation that is barely finite has much of its sum far out
_NEAR_ZERO = array([1e-70, 1e-60])  # as shares of a typical τ
_WIDTH_KNOTS = 41
_FAR_TAIL = array([1e-250, 1e-200])


class Estimation(NamedTuple):
    """By truth. Coverage and width are the union of intervals'; bias and RMSE the posterior mean's."""

    p_strong_conflict: Array
    coverage: Array
    expected_width: Array
    bias_lower: Array
    bias_upper: Array
    rmse_lower: Array
    rmse_upper: Array


class Intervals(NamedTuple):
    level: float
    are_hdis: bool  # or else central


def estimation(
    rule: OneArm, n: float, truths: Array, intervals: Intervals, conflict_alpha: float
) -> Estimation:
    nodes = outcomes(rule.family, n, truths, 751).tau
    errors = in_blocks(partial(_errors, rule, n), max(1, 4000 // nodes.shape[1]), truths)
    return Estimation(
        _strong_conflict(rule, n, truths, nodes, conflict_alpha),
        _coverage(rule, n, truths, nodes, intervals),
        _expected_width(rule, n, truths, intervals),
        *errors,
    )


def _chance(
    rule: OneArm, n: float, truths: Array, f: Callable[..., Array], grid: Array, *args: Array
) -> Array:
    """Of the outcomes at which `f` is 0 or more. `grid` has a row per truth, or one for all."""
    family = rule.family
    changes = crossings(f, grid, *args, whole=family.discrete)
    regions = [
        Region(bool(starts), changes.x[changes.row == i]) for i, starts in enumerate(changes.starts_true)
    ]
    totals = (family.sampling(y, n) for y in family.y_of(truths))
    return array([region.chance(total, family.discrete) for region, total in zip(cycle(regions), totals)])


def _strong_conflict(rule: OneArm, n: float, truths: Array, nodes: Array, alpha: float) -> Array:
    def clash(tau: Array) -> Conflict:
        return conflict(cast(ConjugateSet, rule.given(n, tau)), alpha)

    if not rule.prior.is_conjugate or clash(nodes[0, nodes.shape[1] // 2]).grade == Grade.UNGRADED:
        return np.full(len(truths), np.nan)

    def surprise(tau: Array) -> Array:
        found = clash(tau)
        distance = np.fmax(np.abs(1 - found.tail_upper / alpha), 1e-12)
        return np.where(found.grade == Grade.STRONG, distance, -distance)

    return _chance(rule, n, truths, surprise, rule.grid(n, nodes, 17))


def _union(rule: OneArm, n: float, tau: Array, intervals: Intervals) -> Array:
    """As (lower, upper)."""
    distinct, back = np.unique(tau, return_inverse=True)
    posteriors = rule.given(n, distinct)
    if intervals.are_hdis and isinstance(posteriors, HasHdi):
        union = posteriors.hdi(intervals.level)
    else:
        union = posteriors.central(intervals.level)
    return array(union.ends[:, back.reshape(tau.shape)])


def _coverage(rule: OneArm, n: float, truths: Array, nodes: Array, intervals: Intervals) -> Array:
    def depth(tau: Array, truth: Array) -> Array:
        if not rule.prior.is_conjugate:  # a mixture's tail is far cheaper than its quantile
            below = rule.given(n, tau).cdf(truth)
            return array(np.minimum(below.upper, 1 - below.lower) - (1 - intervals.level) / 2)
        lower, upper = _union(rule, n, tau, intervals)
        return np.nan_to_num(array(np.minimum(truth - lower, upper - truth) / (upper - lower)))

    grid = nodes[:, thinned(nodes.shape[1], 65 if rule.prior.is_conjugate else 17)]
    return _chance(rule, n, truths, depth, grid, truths)


def _expected_width(rule: OneArm, n: float, truths: Array, intervals: Intervals) -> Array:
    def width(tau: Array) -> Array:
        return array(np.diff(_union(rule, n, tau, intervals), axis=0)[0])

    # Between the parts of a mixture, the width has a sharp peak.
    in_full = rule.prior.is_conjugate or isinstance(rule.prior, MixturePrior)
    likely = outcomes(rule.family, n, truths, 751 if in_full else 25)
    if in_full or likely.tau.shape[1] <= _WIDTH_KNOTS:
        return _expectation(width, likely, _order_at_zero(rule.family, n))
    # Each width is dear, and they are smooth, so a few of each truth's outcomes stand for the rest.
    knots = [own[thinned(len(own), _WIDTH_KNOTS)] for own in map(np.unique, likely.tau)]
    at_knots = np.split(width(np.concatenate(knots)), np.cumsum([len(own) for own in knots[:-1]], dtype=int))
    return likely.expect(array([*map(_between_knots, likely.tau, knots, at_knots)]))


def _between_knots(tau: Array, knots: Array, widths: Array) -> Array:
    if len(knots) < _WIDTH_KNOTS or np.isinf(widths).any():  # every outcome is a knot, or no curve fits
        return array(np.interp(tau, knots, widths))
    return Curves(knots, widths[None])(np.array(0), tau)


def _errors(rule: OneArm, n: float, truths: Array) -> Array:
    """Bounds on the bias and on the root mean squared error, as four rows."""
    conjugate = rule.prior.is_conjugate
    likely = (
        outcomes(rule.family, n, truths, 241, _REACH) if conjugate else outcomes(rule.family, n, truths, 61)
    )
    # The search follows the data only to place its steps, so a typical outcome serves it.
    posteriors = rule.given(n, likely.tau[:, -1 if conjugate else likely.tau.shape[1] // 2])
    order, rows = _order_at_zero(rule.family, n), np.arange(len(truths))

    def moment(point: Record, _: Array, row: Array, power: int) -> Array:
        def of_block(points: list[Record], row: Array) -> Array:
            def error(tau: Array) -> Array:
                mean = posteriors.distribution(points[0]._replace(tau=tau)).mean()
                return array((mean - truths[row]) ** power)

            return _expectation(error, Outcomes(likely.tau[row[:, 0]], likely.weights[row[:, 0]]), order)

        return in_columns(of_block, [point], row, width=likely.tau.shape[1])

    bias = posteriors.bound(
        partial(moment, power=1), Order(Trend.RISING if conjugate else Trend.UNKNOWN), rows
    )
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
