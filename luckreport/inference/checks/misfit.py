"""Whether the family fits the observations. No prior is involved."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from luckreport.datasets.observations import Observations, Tally
from luckreport.families import ConjugateFamily, Family, GammaStatistic
from luckreport.inference.checks import lifetimes, measurements
from luckreport.inference.checks.dispersion import (
    Spread,
    shares_at_least,
    simulated_spread,
    spread_of_many,
    variance_ratio,
)
from luckreport.inference.checks.fitted import fitted
from luckreport.inference.checks.resolution import Grid, grid_of, is_heaped
from luckreport.numerics.arrays import array, no_float_warnings

__all__ = ["FEWEST_ROWS", "LEVEL", "Misfit", "Sign", "Spread", "combined", "grid_for", "misfit"]

LEVEL = 0.05
FEWEST_ROWS = 5
_RANKS = 1000  # the p-values that a group's own simulation can give
_COMBINATIONS = 4999
_MOSTLY = 0.75  # the share of the evidence, −log p, from which one sign speaks for all groups
_FEWEST_FOR_OWN_GRID = 5  # distinct values; fewer lie on too coarse a grid by chance


class Sign(Enum):
    """The way in which the data depart from the family, however slightly."""

    WIDER = auto()
    NARROWER = auto()
    LATER = auto()  # failures
    EARLIER = auto()
    SHAPE = auto()
    UNCLEAR = auto()  # groups depart in different ways


_TIMINGS = {
    lifetimes.Timing.LATER: Sign.LATER,
    lifetimes.Timing.EARLIER: Sign.EARLIER,
    lifetimes.Timing.MIXED: Sign.SHAPE,
}


class Misfit(NamedTuple):
    p: float
    least_p: float  # the floor of a simulated p; 0 if it is not simulated
    sign: Sign
    rows: float  # how many were checked
    variance_ratio: float = np.nan  # of the statistic, as recorded, over what the family implies
    p_spread: float = np.nan
    p_shape: float = np.nan
    groups: int = 1  # how many were checked, each with its own parameter


def _of_counts(family: Family, observations: Observations) -> Misfit | None:
    scatter, rows = observations.scatter, observations.rows
    if family.y_domain[1] == 1 and scatter.mean_n == 1:  # single outcomes
        return None
    if rows:
        repeats = array(rows.repeats).astype(int)
        spread = simulated_spread(family, rows.n.repeat(repeats), rows.tau.repeat(repeats), 200_000)
    else:
        spread = spread_of_many(family, scatter)
    return Misfit(
        p=spread.p_either,
        least_p=2 / (spread.replicates + 1) if spread.replicates else 0.0,
        sign=Sign.WIDER if spread.p_more < spread.p_less else Sign.NARROWER,
        rows=scatter.rows,
        variance_ratio=spread.ratio,
        p_spread=spread.p_either,
    )


def _of_lifetimes(family: GammaStatistic, tally: Tally, grid: Grid, rows: float) -> Misfit | None:
    if not (departure := lifetimes.departure(family, tally, grid)):
        return None
    p, trend = departure
    return Misfit(p, 1 / (lifetimes.REPLICATES + 1), _TIMINGS[trend], rows, p_shape=p)


def _of_measurements(family: ConjugateFamily, tally: Tally, grid: Grid, rows: float) -> Misfit | None:
    if len(tally.last) < fitted(family, tally).fewest_values:
        return None
    if not (departure := measurements.departure(family, tally, grid)):
        return None
    sign = Sign.SHAPE
    if departure.p_spread < LEVEL and family.censoring:  # a hazard that rises with age narrows the lifetimes
        sign = Sign.EARLIER if departure.wider else Sign.LATER
    elif departure.p_spread < LEVEL:
        sign = Sign.WIDER if departure.wider else Sign.NARROWER
    least_p = (1 if np.isnan(departure.p_spread) else 2) / (measurements.REPLICATES + 1)
    return Misfit(departure.p, least_p, sign, rows, p_spread=departure.p_spread, p_shape=departure.p_shape)


@no_float_warnings
def grid_for(observations: Observations, whole: Observations) -> Grid:
    """A group's own grid if it shows one, and otherwise that of its whole dataset."""
    if tally := observations.tally:
        own = grid_of(tally)
        if own.points or np.count_nonzero(tally.failed) >= _FEWEST_FOR_OWN_GRID:
            return own
    return grid_of(whole.tally) if whole.tally else Grid()


@no_float_warnings
def misfit(family: ConjugateFamily, observations: Observations, whole: Observations) -> Misfit | None:
    """For a dataset, or a group of the dataset `whole`. None if the data cannot show a misfit clearly."""
    scatter, tally = observations.scatter, observations.tally
    if scatter.rows < FEWEST_ROWS:
        return None
    ratio = np.nan  # only where the mean fixes the variance
    if isinstance(family, Family):
        if not family.variance(array(scatter.y)) > 0:
            return None
        if family.discrete:
            return _of_counts(family, observations)
        ratio = variance_ratio(family, scatter)
    if tally is None or whole.tally is None or len(whole.tally.last) < 2 or is_heaped(tally):
        return None
    grid = grid_for(observations, whole)
    if tally.censored.any() and isinstance(family, GammaStatistic):
        return _of_lifetimes(family, tally, grid, observations.size)
    if len(whole.tally.last) < 3:  # coarse enough rounding explains any two values
        return None
    result = _of_measurements(family, tally, grid, observations.size)
    return result and result._replace(variance_ratio=ratio)


def combined(checks: list[Misfit], tried: int) -> Misfit:
    """One check from those of independent groups, by the harmonic mean of their p-values.

    Fisher's method would add up the small errors that middling p-values of tiny, rounded groups have.
    `tried` counts the groups that were large enough: whether one then got a check depends on its fit.
    """
    p = np.maximum([check.p for check in checks], 1 / _RANKS)
    uniform = np.random.default_rng(0).integers(1, _RANKS + 1, (_COMBINATIONS, tried)) / _RANKS
    sums = np.append((1 / p).sum() + tried - len(p), (1 / uniform).sum(axis=1))
    by_sign = {sign: -np.log(p[[check.sign is sign for check in checks]]).sum() for sign in Sign}
    leading = max(Sign, key=lambda sign: by_sign[sign])
    return Misfit(
        p=float(shares_at_least(sums)[0]),
        least_p=1 / (_COMBINATIONS + 1),
        sign=leading if by_sign[leading] > _MOSTLY * sum(by_sign.values()) else Sign.UNCLEAR,
        rows=sum(check.rows for check in checks),
        groups=len(checks),
    )
