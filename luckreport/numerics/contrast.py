"""The distribution of a contrast of two independent parameters."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product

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
from luckreport.numerics.overlap import overlap_cdf
from luckreport.numerics.scales import ContrastScale

# Builds the distributions of A and B from array arguments.
ArmDistributions = Callable[..., tuple[ParameterDistribution, ParameterDistribution]]

# A's far lower quantile, median and far upper quantile. Beyond the outer two, its tail counts as 0 or 1.
_CUTS, _CUT_UPPER = np.array([1e-10, 0.5, 1e-10]), np.array([False, False, True])
_EMPTY_PANEL = 1e-13  # a panel with less of B's mass adds nothing at the accuracy sought
_SETTLED = 3e-8  # the change between two levels; each about doubles the digits, so the error is far less
_LEVELS = 5
_HALVINGS = 40  # these leave a panel with 1e-12 of its mass
_NO_WEIGHT = 1e-12  # a pair of parts with less adds nothing to an integral
_BLOCK = 512  # rows at a time, whose nodes then fit the processor's cache


def contrast_tail(
    distributions: ArmDistributions, scale: ContrastScale, x: Values, upper: Mask, *args: Values
) -> Array:
    """P(contrast > x) where `upper`, else P(contrast <= x).

    `distributions(*args)` gives A and B. `x`, `upper` and `args` broadcast.
    Without a closed form the accuracy is absolute, not relative.

    Mixtures are summed part by part. Over a whole one, narrow parts would put steps in the integrand.
    """
    if scale is ContrastScale.EFFICACY:
        return contrast_tail(distributions, ContrastScale.RATIO, 1 - x, np.logical_not(upper), *args)
    total = array(0.0)
    for weight, a, b in _pairs_of_parts(*distributions(*args)):
        if (exact := _closed_form(a, b, scale, x, upper)) is None:
            inputs = np.broadcast_arrays(x, upper, *args)
            flat = (each.ravel() for each in inputs)
            tails = in_blocks(partial(_by_quadrature, distributions, scale), _BLOCK, *flat)
            return np.clip(tails.reshape(inputs[0].shape), 0, 1)
        total = total + np.where(weight == 0, 0.0, weight * exact)  # an absent part may be improper
    return flush(total)


def _parts(distribution: ParameterDistribution) -> Iterator[tuple[Array, ParameterDistribution]]:
    if not isinstance(distribution, Mixture):
        yield array(1.0), distribution
        return
    for log_weight, part in zip(distribution.log_weights, distribution.parts, strict=True):
        for weight, inner in _parts(part):
            yield np.where(log_weight == -np.inf, 0.0, np.exp(log_weight) * weight), inner


def _pairs_of_parts(
    a: ParameterDistribution, b: ParameterDistribution
) -> list[tuple[Array, ParameterDistribution, ParameterDistribution]]:
    pairs = product(_parts(a), _parts(b))
    return [(weight_a * weight_b, part_a, part_b) for (weight_a, part_a), (weight_b, part_b) in pairs]


def _by_quadrature(
    distributions: ArmDistributions, scale: ContrastScale, x: Array, upper: Array, *args: Array
) -> Array:
    """From the densities and, in the rows where they are too rough, from tails. Shapes: (rows,)."""

    def parts(index: int, *args: Values) -> tuple[ParameterDistribution, ParameterDistribution]:
        return _pairs_of_parts(*distributions(*args))[index][1:]

    if scale.is_ratio:
        x = np.clip(x, 1e-300, 1e300)
    total = np.zeros(len(x))
    for index, (weight, a, b) in enumerate(_pairs_of_parts(*distributions(*args))):
        if np.all(absent := weight < _NO_WEIGHT):
            continue
        below = overlap_cdf(a, b, scale, x)
        tail = np.where(absent, 0.0, np.where(upper, 1 - below, below))
        from_tails = partial(_integrate, partial(parts, index), scale)
        total += weight * compute_where(tail, np.isnan(tail), from_tails, x, upper, *args)
    return total


def _closed_form(
    a: ParameterDistribution, b: ParameterDistribution, scale: ContrastScale, x: Values, upper: Mask
) -> Array | None:
    """The tail, if this pair of distributions has a formula for it."""
    ratio, difference = scale is ContrastScale.RATIO, scale is ContrastScale.DIFFERENCE
    if isinstance(a, Normal) and isinstance(b, Normal) and difference:
        return Normal(a.location - b.location, np.hypot(a.scale, b.scale)).link_tail(x, upper)
    if isinstance(a, LogNormal) and isinstance(b, LogNormal) and ratio:
        return _closed_form(a.log, b.log, ContrastScale.DIFFERENCE, LOG.forward(x), upper)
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


def _integrate(
    distributions: ArmDistributions, scale: ContrastScale, x: Array, upper: Array, *args: Array
) -> Array:
    """The integral of A's tail at `scale.arm_a(Q(u), x)` over u in (0, 1), for B's quantile function Q.

    Two panels of u span the values where A's tail moves. However narrow A or B is, the integrand is
    then smooth, with any singularity at a panel's end, which suits the tanh-sinh rule (Takahasi and Mori).

    Arguments have shape (rows,). The unsettled panels of all rows are kept in flat arrays: the `row` of
    each, and B's probability `before` it, in it (`mass`) and `after` it, so that no tail loses digits.
    """
    a, b = distributions(*(arg[:, None] for arg in args))
    move, inverse = partial(scale.link_a, a.link), scale.inverse(x)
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
