"""The grid to which values were rounded, inferred from the values and free of their unit."""

from enum import Enum
from typing import NamedTuple

import numpy as np

from luckreport.datasets.observations import Tally
from luckreport.numerics.arrays import Array, Values, array

_FINEST = 200  # a step this many times smaller than the least gap between values is as good as none
_OFF_STEP = 0.02  # in steps; minutes that were turned into hours, to four places, still lie on a grid
_OFF_DIGIT = 1e-9  # relative: far above the error of a change of unit, far below a fourth digit
_MOST_DIGITS = 4


class Rounding(Enum):
    """The value is how far a recorded value's cell reaches towards the next one."""

    NEAREST = 0.5
    UP = 0.0
    DOWN = 1.0


class Grid(NamedTuple):
    """Even steps from an origin, or significant digits where those are coarser. By default, no rounding."""

    step: float = 0.0
    origin: float = 0.0
    digits: int | None = None
    decade: float = 1.0  # a power of ten in the unit in which the digits were counted

    @property
    def exact(self) -> bool:
        return not self.step and self.digits is None

    @property
    def roundings(self) -> list[Rounding]:
        """The directions that have to be told apart."""
        return [Rounding.NEAREST] if self.exact else list(Rounding)

    def _step_beside(self, x: Values, side: int) -> Array:
        """The step just above `x` (side 1) or below it (-1). They differ at a power of ten."""
        if self.digits is None:
            return np.full(np.shape(x), self.step)
        size = np.abs(x + side * _OFF_DIGIT * np.abs(x)) / self.decade
        return array(np.maximum(self.step, self.decade * 10 ** (np.floor(np.log10(size)) + 1 - self.digits)))

    def floor(self, x: Values) -> Array:
        """The greatest value that could be recorded and is at most `x`."""
        step = self._step_beside(x, 1)
        origin = np.where(step > self.step * (1 + _OFF_STEP), 0.0, self.origin)
        return np.where(step > 0, origin + step * np.floor((x - origin) / step + _OFF_STEP), x)

    def lower(self, recorded: Values, rounding: Rounding) -> Array:
        """The least true value that is recorded so."""
        return array(recorded - (1 - rounding.value) * self._step_beside(recorded, -1))

    def upper(self, recorded: Values, rounding: Rounding) -> Array:
        return array(recorded + rounding.value * self._step_beside(recorded, 1))

    def record(self, x: Values, rounding: Rounding) -> Array:
        below = self.floor(x)
        step = self._step_beside(below, 1)
        beyond = x - below > max(rounding.value, _OFF_STEP) * step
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


def grid_of(tally: Tally) -> Grid:
    """The coarsest grid that holds the values.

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
