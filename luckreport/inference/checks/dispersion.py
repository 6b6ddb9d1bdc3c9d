"""Whether rows vary about one shared parameter as much as the family says."""

import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from luckreport.datasets.scatter import Scatter
from luckreport.families import Family
from luckreport.numerics.arrays import Array, array, in_blocks

LEAST_SKEWNESS = 1e-3  # a gamma distribution with this much stands in for the normal
_TIE = 1e-9  # relative; equal statistics that were summed in another order must count as equal


class Spread(NamedTuple):
    ratio: float  # observed over expected variance
    p_more: float  # the chance of a ratio this large
    p_less: float
    replicates: int  # 0 where the p-values are not simulated

    @property
    def p_either(self) -> float:
        return min(1.0, 2 * min(self.p_more, self.p_less))


def shares_at_least(statistics: Array) -> Array:
    """Monte Carlo p-values: for each statistic, the share of them all that are as large."""
    smaller = np.searchsorted(np.sort(statistics), statistics - _TIE * np.abs(statistics))
    return array((len(statistics) - smaller) / len(statistics))


def seeded_by(counts: Array) -> np.random.Generator:
    """One seed for all data would give all samples of a size the same error in the critical value."""
    return np.random.default_rng(zlib.crc32(counts.round().astype("<i8").tobytes()))


def ranked(ratio: float, observed: float, simulated: Array) -> Spread:
    statistics = np.append(observed, simulated)
    more, less = shares_at_least(statistics)[0], shares_at_least(-statistics)[0]
    return Spread(ratio, float(more), float(less), len(simulated))


def simulate(statistic: Callable[[int], Array], rows: int, budget: int) -> Array:
    """`statistic(replicates)` for as many as a budget of draws allows, in blocks that bound memory."""
    replicates = np.arange(np.clip(budget // rows, 199, 1999))
    return in_blocks(lambda block: statistic(len(block)), 1 + 1_000_000 // rows, replicates)


def pearson(family: Family, n: Array, tau: Array) -> Array:
    """Pearson's statistic per degree of freedom, along the last axis of `tau`."""
    y = tau.sum(axis=-1, keepdims=True) / n.sum()
    return array(np.nan_to_num((tau - n * y) ** 2 / (n * family.variance(y))).sum(axis=-1) / (len(n) - 1))


def simulated_spread(family: Family, n: Array, tau: Array, budget: int) -> Spread:
    """Pearson's test by a parametric bootstrap, since the chi-squared limit fails for sparse counts."""
    rng, y = np.random.default_rng(0), tau.sum() / n.sum()

    def statistic(replicates: int) -> Array:
        return pearson(family, n, family.draw(rng, y, np.tile(n, (replicates, 1))))

    observed = float(pearson(family, n, tau))
    return ranked(observed, observed, simulate(statistic, len(n), budget))


def variance_ratio(family: Family, scatter: Scatter) -> float:
    expected = family.variance(array(scatter.y)) * scatter.sizes[1, 1] * (1 - 1 / scatter.rows)
    return float(scatter.squares / expected)


def spread_of_many(family: Family, scatter: Scatter) -> Spread:
    """The test for counts in more rows than can be simulated.

    With a quadratic variance function V, the polynomial e² − V′e − nV of a row's residual has mean 0, is
    uncorrelated with the estimate, and has known second and third moments. Their weighted sum is referred
    to the shifted gamma distribution with the same three moments, which allows for the skew of sparse counts.
    """
    y, sums = scatter.y, scatter.sizes
    below, variance, above = family.variance(y * array([0.5, 1.0, 1.5]))
    slope, curvature = (above - below) / y, 2 * (above - 2 * variance + below) / y**2  # V′ and V″/2
    total = scatter.squares - slope * scatter.residuals - variance * sums[1, 1] * (1 - 1 / scatter.rows)
    second = 2 * variance**2 * (sums[2, 2] + curvature * sums[2, 1])
    third = 8 * variance**3 * (sums[3, 3] + 3 * curvature * sums[3, 2] + 2 * curvature**2 * sums[3, 1])
    third += 4 * (variance * slope) ** 2 * (sums[3, 2] + curvature * sums[3, 1])
    skewness = max(third / second**1.5, LEAST_SKEWNESS)
    shape = 4 / skewness**2
    half_jump = 1 / (2 * scatter.mean_n)  # the correction for continuity: half of what one more pair adds
    low, high = np.maximum(shape + (total + array([-half_jump, half_jump])) * np.sqrt(shape / second), 0)
    more, less = special.gammaincc(shape, low), special.gammainc(shape, high)
    return Spread(variance_ratio(family, scatter), float(more), float(less), 0)
