"""The distribution of the difference or ratio of two independent parameters, by quadrature."""

from collections.abc import Callable
from functools import cache, partial
from typing import cast

import numpy as np
from scipy import special

from luckreport.errors import SearchError
from luckreport.numerics.arrays import Array, Mask, Values, array, compute_where, in_blocks
from luckreport.numerics.beta import Beta
from luckreport.numerics.distribution import ParameterDistribution, flush
from luckreport.numerics.gamma import Gamma
from luckreport.numerics.links import LOG
from luckreport.numerics.mixture import Mixture
from luckreport.numerics.normal import LogNormal, Normal

# Builds the distributions of A and B from array arguments.
ArmDistributions = Callable[..., tuple[ParameterDistribution, ParameterDistribution]]

# A's far lower quantile, median and far upper quantile. Beyond the outer two, its tail counts as 0 or 1.
_CUTS, _CUT_UPPER = np.array([1e-10, 0.5, 1e-10]), np.array([False, False, True])
_EMPTY_PANEL = 1e-13  # a panel with less of B's mass adds nothing at the accuracy sought
_SETTLED = 3e-8  # the change between two levels; each about doubles the digits, so the error is far less
_LEVELS = 5
_HALVINGS = 40  # these leave a panel with 1e-12 of its mass


def contrast_tail(
    distributions: ArmDistributions, ratio: bool, x: Values, upper: Mask, *args: Values
) -> Array:
    """P(A - B > x) where `upper`, else P(A - B <= x); for `ratio`, of A / B.

    `distributions(*args)` gives A and B. `x`, `upper` and `args` broadcast.
    Without a closed form the accuracy is absolute, not relative.
    """
    a, b = distributions(*args)
    for arm, distribution in enumerate((a, b)):
        if isinstance(distribution, Mixture):
            return _sum_over_parts(distributions, arm, distribution.log_weights, ratio, x, upper, *args)
    if (exact := _closed_form(a, b, ratio, x, upper)) is not None:
        return flush(exact)
    inputs = np.broadcast_arrays(x, upper, *args)
    tails = in_blocks(partial(_integrate, distributions, ratio), 1024, *(each.ravel() for each in inputs))
    return np.clip(tails.reshape(inputs[0].shape), 0, 1)


def _sum_over_parts(
    distributions: ArmDistributions,
    arm: int,
    log_weights: Array,
    ratio: bool,
    x: Values,
    upper: Mask,
    *args: Values,
) -> Array:
    """The tail where `arm` (0 for A, 1 for B) is a mixture: the weighted sum of its parts' tails.

    Over the whole mixture, narrow parts would put steps in the integrand, which can leave errors of 1e-5.
    """

    def with_part(index: int, *args: Values) -> tuple[ParameterDistribution, ParameterDistribution]:
        arms = list(distributions(*args))
        arms[arm] = cast(Mixture, arms[arm]).parts[index]
        return arms[0], arms[1]

    total = array(0.0)
    for index, log_weight in enumerate(log_weights):
        part_tail = partial(contrast_tail, partial(with_part, index), ratio)
        present = log_weight > -np.inf
        total = total + np.exp(log_weight) * compute_where(0.0, present, part_tail, x, upper, *args)
    return flush(total)


def _closed_form(
    a: ParameterDistribution, b: ParameterDistribution, ratio: bool, x: Values, upper: Mask
) -> Array | None:
    """The tail, if this pair of distributions has a formula for it."""
    if isinstance(a, Normal) and isinstance(b, Normal) and not ratio:
        return Normal(a.location - b.location, np.hypot(a.scale, b.scale)).link_tail(x, upper)
    if isinstance(a, LogNormal) and isinstance(b, LogNormal) and ratio:
        return _closed_form(a.log, b.log, False, LOG.forward(x), upper)
    if isinstance(a, Gamma) and isinstance(b, Gamma) and a.power == b.power and (ratio or np.all(x == 0)):
        # The ratio of two gamma variables is the odds of a beta variable. A difference of 0 is a ratio of 1.
        log_odds = (LOG.forward(x if ratio else x + 1) - a.log_scale + b.log_scale) / a.power
        return Beta(a.shape, b.shape).link_tail(log_odds, upper != (a.power < 0))
    return None


@cache
def _tanh_sinh(level: int) -> tuple[Array, Array, Array]:
    """Nodes on (0, 1), their complements, and weights. A level halves the step, and holds only new nodes."""
    reach = 4.5 * 2**level
    steps = np.arange(-reach, reach + 0.1) if level == 0 else np.arange(1 - reach, reach, 2)
    step = 0.6 / 2**level
    t = steps * step
    node, complement = special.expit(np.pi * np.sinh(t)), special.expit(-np.pi * np.sinh(t))
    return node, complement, step * np.pi * np.cosh(t) * node * complement


def _integrate(distributions: ArmDistributions, ratio: bool, x: Array, upper: Array, *args: Array) -> Array:
    """The integral of A's tail at Q(u) + x, or Q(u) * x, over u in (0, 1), where Q is B's quantile function.

    Two panels of u span the values where A's tail moves. However narrow A or B is, the integrand is
    then smooth, with any singularity at a panel's end, which suits the tanh-sinh rule (Takahasi and Mori).

    Arguments have shape (rows,). The unsettled panels of all rows are kept in flat arrays: the `row` of
    each, and B's probability `before` it, in it (`mass`) and `after` it, so that no tail loses digits.
    """
    a, b = distributions(*(arg[:, None] for arg in args))
    if ratio:
        x = np.clip(x, 1e-300, 1e300)
        move, inverse = a.link.multiply, 1 / x
    else:
        move, inverse = a.link.add, -x
    cuts = move(a.link_quantile(_CUTS, _CUT_UPPER), inverse[:, None])  # values of B: (rows, 3)
    below, above = b.link_tail(cuts, False), b.link_tail(cuts, True)
    masses = np.where(below[:, 1:] < 0.5, np.diff(below), -np.diff(above))
    total = np.where(upper, below[:, 0], above[:, 2])  # B's mass where A's tail is 1
    row, panel = np.nonzero(masses > _EMPTY_PANEL)
    before, mass, after = below[row, panel], masses[row, panel], above[row, panel + 1]
    for _ in range(_HALVINGS):
        sums = np.zeros(len(row))
        for level in range(_LEVELS):
            if not len(row):
                return array(total)
            node, complement, weight = _tanh_sinh(level)
            p = before[:, None] + mass[:, None] * node  # (panels, nodes)
            q = after[:, None] + mass[:, None] * complement
            a, b = distributions(*(arg[row, None] for arg in args))
            z = move(b.link_quantile(np.minimum(p, q), q < p), x[row, None])
            previous, sums = sums, sums / 2 + a.link_tail(z, upper[row, None]) @ weight * mass
            done = (np.abs(sums - previous) < _SETTLED) & (level > 0)
            np.add.at(total, row[done], sums[done])
            row, before, mass, after, sums = (each[~done] for each in (row, before, mass, after, sums))
        if np.isnan(sums).any():
            break
        # What is left holds a step, as where a U-shaped B leaps from 0 to 1. Halving closes in on it.
        before, after = np.append(before, before + mass / 2), np.append(after + mass / 2, after)
        row, mass = np.tile(row, 2), np.tile(mass / 2, 2)
    raise SearchError("The integral for a contrast did not settle.")
