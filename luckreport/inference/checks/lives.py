"""Rounded and censored lifetimes as intervals, on the scale on which they are exponential."""

from typing import NamedTuple

import numpy as np
from scipy import special

from luckreport.datasets.observations import Tally
from luckreport.families import GammaStatistic
from luckreport.inference.checks.resolution import Grid, Rounding
from luckreport.numerics.arrays import Array, array


class Recording(NamedTuple):
    """One way in which the times may have been recorded."""

    rounding: Rounding
    censoring_rounded: bool  # otherwise units were withdrawn at exactly the recorded times


class Lives(NamedTuple):
    """On the statistic's scale, `units` ended between `start` and `start + width`."""

    start: Array
    width: Array  # 0 for censored units
    units: Array
    failed: Array

    @property
    def failures(self) -> float:
        return float(self.units @ self.failed)

    def adding(self, units: float, start: float, failed_by: float | None = None) -> "Lives":
        """With more units, which are censored at `start` unless they failed by a later time."""
        return Lives(
            start=np.append(self.start, start),
            width=np.append(self.width, 0.0 if failed_by is None else failed_by - start),
            units=np.append(self.units, units),
            failed=np.append(self.failed, failed_by is not None),
        )

    def rate(self) -> float:
        """The maximum-likelihood estimate. The score is convex, so Newton's steps rise to its root."""
        known_time, failures, rate = self.units @ self.start, self.units * self.failed, 0.0
        if not known_time:
            return np.inf
        for _ in range(50):
            x = rate * self.width
            kept = 1 / special.exprel(x)
            slope = known_time + failures @ (self.width * kept * (1 - _share_lived(x)))
            step = (failures @ kept - rate * known_time) / slope
            rate += step
            if step <= 1e-9 * rate:  # a thirtieth of the standard error of 1e15 failures
                break
        return float(rate)

    def times(self, rate: float) -> Array:
        """The expected time of each, given its cell."""
        return array(self.start + self.width * _share_lived(rate * self.width))


def _share_lived(x: Array) -> Array:
    """Of a cell whose cumulative hazard is x, by a unit that fails in it."""
    return np.where(x > 1e-6, 1 / x - 1 / np.expm1(x), 0.5)


def information_kept(x: Array) -> Array:
    """What a failure tells about the rate, if it is only known to lie in a cell of cumulative hazard x."""
    return array(1 / (special.exprel(x) * special.exprel(-x)))


def _time(family: GammaStatistic, x: Array) -> Array:
    return family.statistic(np.maximum(x, family.minimum))


def lives_of(family: GammaStatistic, tally: Tally, grid: Grid, reading: Recording) -> Lives:
    """The failures of each entry of the tally, and then its censored units."""
    value = np.concatenate([tally.last, tally.last])
    failed = np.arange(len(value)) < len(tally.last)
    lower = np.maximum(grid.lower(value, reading.rounding), family.minimum)
    upper = grid.upper(value, reading.rounding)
    on_grid = grid.record(value, Rounding.UP) == grid.floor(value)
    withdrawn = np.where(on_grid & reading.censoring_rounded, (lower + upper) / 2, value)
    count = np.concatenate([tally.failed, tally.censored])
    # A run of values lies below its last one by this much on average.
    lag = np.where(count > 0, _time(family, value) - np.append(tally.failed_tau, tally.censored_tau), 0.0)
    lag = np.where(np.tile(tally.first < tally.last, 2), lag, 0.0)
    start = _time(family, np.where(failed, lower, withdrawn))
    width = np.where(failed, _time(family, upper) - start, 0.0)
    return Lives(np.maximum(start - lag, 0), width, count, failed)


def cell_of(family: GammaStatistic, grid: Grid, recorded: Array, reading: Recording) -> tuple[Array, Array]:
    lower, upper = grid.lower(recorded, reading.rounding), grid.upper(recorded, reading.rounding)
    return _time(family, lower), _time(family, upper)


def readings_of(family: GammaStatistic, tally: Tally, grid: Grid) -> list[Recording]:
    roundings = grid.roundings
    if tally.failed[0] and tally.first[0] == family.minimum:  # no lifetime is rounded up to nothing
        roundings = [rounding for rounding in roundings if rounding is not Rounding.UP]
    readings = [Recording(rounding, True) for rounding in roundings]
    if tally.censored.any():
        readings += [Recording(rounding, False) for rounding in roundings if rounding is not Rounding.NEAREST]
    return readings
