"""The grid to which values were rounded, inferred from the values and free of their unit."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from scipy import special

from luckreport.datasets.observations import Tally
from luckreport.numerics.arrays import Array, Values, array

_FINEST = 200  # a step this many times smaller than the least gap between values is as good as none
_OFF_STEP = 0.02  # in steps; minutes that were turned into hours, to four places, still lie on a grid
_OFF_DIGIT = 1e-9  # relative: far above the error of a change of unit, far below a fourth digit
_MOST_DIGITS = 4
_WIDEST_GAP = 20  # in steps; so that one repeated value among exact ones does not make a grid
_CHANCE_EVIDENCE = 0.5  # for each distinct value; on an even grid, chance gives at most 0.3 on average
_LEAST_EVIDENCE = 1.5  # beyond that
_LEAST_HEAP = 0.01  # a share of the failures, well above what a run of different values holds
_CHANCE_HEAPS = 0.2  # about their mean number by chance; two then come in at most 3% of samples


class Rounding(Enum):
    NEAREST = auto()
    UP = auto()
    DOWN = auto()
    TOWARDS_ZERO = auto()

    def reach(self, negative: Values) -> Array:
        """Where a step is split between its two ends, as a share of it, given whether it lies below zero."""
        if self is Rounding.TOWARDS_ZERO:
            return np.where(negative, 0.0, 1.0)
        return array({Rounding.UP: 0.0, Rounding.NEAREST: 0.5, Rounding.DOWN: 1.0}[self])


class Grid(NamedTuple):
    """Even steps from an origin, or significant digits where those are coarser; or else a list of points.

    By default, no rounding.
    """

    step: float = 0.0
    origin: float = 0.0
    digits: int | None = None
    decade: float = 1.0  # a power of ten in the unit in which the digits were counted
    points: tuple[float, ...] = ()  # rising; the first and last lie far outside the data

    @property
    def exact(self) -> bool:
        return not self.step and self.digits is None and not self.points

    @property
    def roundings(self) -> list[Rounding]:
        """The directions that have to be told apart among values of one sign."""
        return [Rounding.NEAREST] if self.exact else [Rounding.NEAREST, Rounding.UP, Rounding.DOWN]

    def _point_before(self, x: Values, side: int) -> Array:
        """The index of the point at which the step beside `x` begins."""
        place = np.searchsorted(
            self.points, x + side * _OFF_DIGIT * np.abs(x), "right" if side > 0 else "left"
        )
        return np.clip(place - 1, 0, len(self.points) - 2)

    def _step_beside(self, x: Values, side: int) -> Array:
        """The step just above `x` (side 1) or below it (-1). They differ at a power of ten."""
        if self.points:
            return array(np.diff(self.points)[self._point_before(x, side)])
        if self.digits is None:
            return np.full(np.shape(x), self.step)
        size = np.abs(x + side * _OFF_DIGIT * np.abs(x)) / self.decade
        return array(np.maximum(self.step, self.decade * 10 ** (np.floor(np.log10(size)) + 1 - self.digits)))

    def floor(self, x: Values) -> Array:
        """The greatest value that could be recorded and is at most `x`."""
        if self.points:
            return array(array(self.points)[self._point_before(x, 1)])
        step = self._step_beside(x, 1)
        origin = np.where(step > self.step * (1 + _OFF_STEP), 0.0, self.origin)
        return np.where(step > 0, origin + step * np.floor((x - origin) / step + _OFF_STEP), x)

    def lower(self, recorded: Values, rounding: Rounding) -> Array:
        """The least true value that is recorded so."""
        step = self._step_beside(recorded, -1)
        return array(recorded - (1 - rounding.reach(recorded < step / 2)) * step)

    def upper(self, recorded: Values, rounding: Rounding) -> Array:
        step = self._step_beside(recorded, 1)
        return array(recorded + rounding.reach(recorded < -step / 2) * step)

    def record(self, x: Values, rounding: Rounding) -> Array:
        below = self.floor(x)
        step = self._step_beside(below, 1)
        beyond = x - below > np.maximum(rounding.reach(x < 0), _OFF_STEP) * step
        return np.where(beyond, below + step, below)


def _even_step(values: Array) -> float:
    """The widest step on which all the distinct, sorted values lie; 0 if there is none."""
    gaps = np.diff(values)
    candidates = gaps.min() / np.arange(1, _FINEST + 1)
    narrow = np.sort(gaps)[:8, None] / candidates  # a cheap first sieve
    for candidate in candidates[(np.abs(narrow - narrow.round()) < 0.25).all(axis=0)]:
        places = (gaps / candidate).round().cumsum()
        step = (values[-1] - values[0]) / places[-1]
        if np.abs((values[1:] - values[0]) / step - places).max() < _OFF_STEP and places[-1] < 1e12:
            return float(step)
    return 0.0


def _significant_digits(values: Array) -> tuple[int, float] | None:
    """The fewest digits that write all values in some unit, and a power of ten in that unit.

    The largest value is tried with each mantissa in turn, which fixes the unit.
    """
    sizes = np.unique(np.abs(values[values != 0]))[::-1]
    for digits in range(1, _MOST_DIGITS + 1):
        decades = sizes[0] / np.arange(10 ** (digits - 1), 10**digits)
        for tried in (sizes[1:2], sizes[2:6], sizes[6:]):  # few decades survive the first values
            scaled = tried[:, None] / decades
            mantissas = scaled / 10 ** (np.floor(np.log10(scaled) + _OFF_DIGIT) + 1 - digits)
            decades = decades[(np.abs(mantissas - mantissas.round()) < _OFF_DIGIT * mantissas).all(axis=0)]
        if len(decades):
            return digits, float(decades[0])
    return None


def _regular_grid(tally: Tally) -> Grid:
    """The coarsest one that holds the values.

    Censoring times are often known better than failure times, so they count only if the failures alone
    show too little. Significant digits are looked for only among ties, without which they do not matter.
    """
    pure = (tally.failed > 0) & ((tally.censored == 0) | (tally.first == tally.last))
    values = tally.last[pure] if np.count_nonzero(pure) >= 3 else tally.last
    values = values[np.append(True, np.diff(values) > 1e-14 * np.abs(values[1:]))]  # 0.1 + 0.2 is 0.3
    if len(values) < 2:
        return Grid()
    grid = Grid(_even_step(values), float(values[np.abs(values).argmin()]))
    if tally.failed.max() > 1 and len(values) > 2 and (written := _significant_digits(values)):
        return Grid(grid.step, grid.origin, *written)
    return grid


def _too_tied_for(grid: Grid, values: Array, counts: Array) -> bool:
    """Whether values repeat, although the grid's points beside them stay empty.

    A value that could as well have fallen on any of k points repeats an earlier one with chance 1 / k, so
    each repeat adds log k to the evidence. It counts where a value has a gap on both sides, and where a gap
    has repeats on both sides. The gap before an outlier is neither.
    """
    steps = np.maximum(grid._step_beside(values[:-1], 1), grid._step_beside(values[1:], -1))
    gaps, repeats = np.log(np.clip(np.diff(values) / steps, 1, _WIDEST_GAP)), counts - 1
    around = np.minimum(np.append(gaps[0], gaps), np.append(gaps, gaps[-1]))
    evidence = repeats @ around + np.minimum(repeats[1:], repeats[:-1]) @ gaps
    return bool(evidence > _LEAST_EVIDENCE + _CHANCE_EVIDENCE * len(values))


def grid_of(tally: Tally) -> Grid:
    """A regular grid or, as for failures found at uneven inspections, the recorded values themselves."""
    grid, seen = _regular_grid(tally), tally.failed > 0
    values = tally.last[seen]
    counts = np.where(tally.first == tally.last, tally.failed, 1)[seen]  # a run of values is no tie
    if len(values) < 2 or not _too_tied_for(grid, values, counts):
        return grid
    span = tally.last[-1] - tally.first[0]
    ends = [min(tally.first[0] - span, 0), tally.last[-1], tally.last[-1] + span]
    return Grid(points=tuple(np.union1d(values, ends)))


def is_heaped(tally: Tally) -> bool:
    """Whether some values were rounded more coarsely than others, so that no grid describes them all.

    A heap is over twice as frequent as either neighbouring value, and not by chance. It takes two, since
    a single one is a peak of the distribution or a misfit.
    """
    counts = tally.failed[tally.failed > 0]
    below, own, above = counts[:-2], counts[1:-1], counts[2:]
    high = own > np.maximum(2 * np.maximum(below, above), _LEAST_HEAP * counts.sum())
    # The binomial chance that one of three equally likely values gets so many of their repeats.
    chance = special.betainc(own - 1, below + above - 1, 1 / 3)
    return bool(np.count_nonzero(high & (chance * len(own) < _CHANCE_HEAPS)) >= 2)
