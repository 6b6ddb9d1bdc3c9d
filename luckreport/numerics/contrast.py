"""The distribution of a contrast of two independent parameters."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import special

from luckreport.errors import SearchError
from luckreport.numerics.arrays import Array, Mask, Values, array, compute_where, distinct_rows, in_blocks
from luckreport.numerics.beta import Beta
from luckreport.numerics.distribution import ParameterDistribution, flush
from luckreport.numerics.gamma import Gamma
from luckreport.numerics.links import LOG
from luckreport.numerics.mixture import Mixture
from luckreport.numerics.normal import LogNormal, Normal
from luckreport.numerics.overlap import overlap_cdf
from luckreport.numerics.scales import ContrastScale
from luckreport.numerics.tabulated import Tabulated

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

    def general(arm: int, place: int) -> _Rows:
        return _Rows(lambda *args: _parts(distributions(*args)[arm])[place].distribution, args)

    total, (in_a, in_b) = array(0.0), map(_parts, distributions(*args))
    for (i, a), (j, b) in product(enumerate(in_a), enumerate(in_b)):
        weight, tail = a.weight * b.weight, _closed_form(a.distribution, b.distribution, scale, x, upper)
        if tail is None:
            arms = _rows_of(a.distribution) or general(0, i), _rows_of(b.distribution) or general(1, j)
            integral = partial(_by_quadrature, *arms, scale, may_repeat=len(in_a) * len(in_b) > 1)
            tail = compute_where(
                np.zeros(np.broadcast_shapes(*map(np.shape, (x, upper, *args)))),
                ~(weight < _NO_WEIGHT),
                integral,
                x,
                upper,
                *arms[0].columns,
                *arms[1].columns,
            )
        total = total + np.where(weight == 0, 0.0, weight * tail)  # an absent part may be improper
    return flush(total)


class _Part(NamedTuple):
    weight: Array
    distribution: ParameterDistribution


def _parts(distribution: ParameterDistribution) -> list[_Part]:
    if not isinstance(distribution, Mixture):
        return [_Part(array(1.0), distribution)]
    return list(map(_Part, np.exp(distribution.log_weights), distribution.parts))


class _Rows(NamedTuple):
    """Distributions as `build(*columns)`, so that some of them can be taken."""

    build: Callable[..., ParameterDistribution]
    columns: Sequence[Values]


def _rows_of(part: ParameterDistribution) -> _Rows | None:
    """By the part's own parameters, for the kinds that mixtures are made of."""
    if isinstance(part, Beta):
        return _Rows(Beta, [part.a, part.b])
    if isinstance(part, Gamma):
        return _Rows(partial(Gamma, power=part.power), [part.shape, part.scale])
    if isinstance(part, Normal):
        return _Rows(Normal, [part.location, part.scale])
    if isinstance(part, Tabulated):
        return _Rows(partial(Tabulated, part.table), [part.rows])
    return None


def _by_quadrature(a: _Rows, b: _Rows, scale: ContrastScale, *inputs: Array, may_repeat: bool) -> Array:
    """From the densities and, in the rows where they are too rough, from tails.

    `inputs` are x, `upper` and both arms' columns, of the shape (rows,). The members of a robust set share
    their vague part, and many differ only in its weight, so each distinct integral is taken once.
    """

    def distributions(*columns: Values) -> tuple[ParameterDistribution, ParameterDistribution]:
        return a.build(*columns[: len(a.columns)]), b.build(*columns[len(a.columns) :])

    def of_block(x: Array, upper: Array, *columns: Array) -> Array:
        x = np.clip(x, 1e-300, 1e300) if scale.is_ratio else x
        below = overlap_cdf(*distributions(*columns), scale, x)
        tail, from_tails = np.where(upper, 1 - below, below), partial(_integrate, distributions, scale)
        return np.clip(compute_where(tail, np.isnan(tail), from_tails, x, upper, *columns), 0, 1)

    if not may_repeat:
        return in_blocks(of_block, _BLOCK, *inputs)
    distinct, back = distinct_rows(*inputs)
    return array(in_blocks(of_block, _BLOCK, *distinct)[back])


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
