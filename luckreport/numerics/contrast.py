"""The distribution of the difference or ratio of two independent parameters, by quadrature."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import special

from luckreport.errors import SearchError
from luckreport.numerics.arrays import Array, Mask, Values, array, in_blocks
from luckreport.numerics.distribution import ParameterDistribution, flush

ArmDistributions = Callable[
    ..., tuple[ParameterDistribution, ParameterDistribution]
]  # builds both laws from array arguments

_CUTS, _CUT_UPPER = np.array([1e-10, 0.5, 1e-10]), np.array([False, False, True])


@cache
def _rule(level: int) -> tuple[Array, Array, Array]:
    """Tanh-sinh nodes on (0, 1), their complements, and weights. Later levels hold only new nodes."""
    step = 0.6 / 2**level
    t = np.arange(-4.5 * 2**level, 4.5 * 2**level + 0.1, 1 if level == 0 else 2)
    t = (t if level == 0 else t[:-1] + 1) * step
    node, rest = special.expit(np.pi * np.sinh(t)), special.expit(-np.pi * np.sinh(t))
    return node, rest, step * np.pi * np.cosh(t) * node * rest


def contrast_tail(laws: ArmDistributions, ratio: bool, x: Values, upper: Mask, *args: Values) -> Array:
    """P(A - B > x) where `upper`, else P(A - B <= x); for `ratio`, of A / B. `laws(*args)` gives A and B."""
    a, b = laws(*args)
    if (exact := a.exact_contrast(b, ratio, x, upper)) is not None:
        return flush(exact)
    spread = np.broadcast_arrays(x, upper, *args)
    tails = in_blocks(lambda *block: _integrate(laws, ratio, *block), 1024, *(p.ravel() for p in spread))
    return np.clip(tails.reshape(spread[0].shape), 0, 1)


def _integrate(laws: ArmDistributions, ratio: bool, x: Array, upper: Array, *args: Array) -> Array:
    # Integrate A's tail over B's quantiles, in two panels that span the values where A's tail moves.
    # However narrow either law is, the integrand is then smooth, with any singularity at a panel's end.
    a, b = laws(*(arg[:, None] for arg in args))
    move = a.link.multiply if ratio else a.link.add
    x = np.clip(x, 1e-300, 1e300) if ratio else x
    cuts = move(a.link_quantile(_CUTS, _CUT_UPPER), (1 / x if ratio else -x)[:, None])
    below, above = b.link_tail(cuts, False), b.link_tail(cuts, True)
    masses = np.where(below[:, 1:] < 0.5, np.diff(below), -np.diff(above))
    total = np.where(upper, below[:, 0], above[:, 2])
    row, panel = np.nonzero(masses > 1e-13)
    before, mass, after = below[row, panel], masses[row, panel], above[row, panel + 1]
    for _ in range(40):
        sums = np.zeros(len(row))
        for level in range(5):
            if not len(row):
                return array(total)
            node, rest, weight = _rule(level)
            p, q = before[:, None] + mass[:, None] * node, after[:, None] + mass[:, None] * rest
            a, b = laws(*(arg[row, None] for arg in args))
            z = move(b.link_quantile(np.minimum(p, q), q < p), x[row, None])
            previous, sums = sums, sums / 2 + a.link_tail(z, upper[row, None]) @ weight * mass
            # Each level about doubles the correct digits.
            done = (np.abs(sums - previous) < 3e-8) & (level > 0)
            np.add.at(total, row[done], sums[done])
            row, before, mass, after, sums = (part[~done] for part in (row, before, mass, after, sums))
        if np.isnan(sums).any():
            break
        # What is left holds a step, as where a U-shaped B leaps from 0 to 1. Halving closes in on it.
        before, after = np.append(before, before + mass / 2), np.append(after + mass / 2, after)
        row, mass = np.tile(row, 2), np.tile(mass / 2, 2)
    raise SearchError("The integral for a contrast did not settle.")
