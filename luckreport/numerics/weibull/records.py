"""Samples of lifetimes, kept as what their likelihood needs at any shape."""

import math
from typing import NamedTuple

import numpy as np

from luckreport.numerics.arrays import Array, array
from luckreport.numerics.interpolation import Curves

SHAPES = (0.01, 1000.0)  # all that are ever computed with
# The log of a sum of t^k bends over about 1 / log(rows) in u. These steps interpolate it to about 1e-10.
_KNOTS = np.linspace(math.log(SHAPES[0]), math.log(SHAPES[1]), 193)


class Ragged(NamedTuple):
    """Runs of any length, one after another in a flat array."""

    starts: Array  # of each run, and then the end of the last

    @classmethod
    def of_lengths(cls, lengths: Array) -> "Ragged":
        return cls(np.append(0, np.cumsum(lengths)).astype(np.intp))

    @property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    def spread(self, runs: Array) -> tuple[Array, Array, Array]:
        """For the entries of these runs in turn: each one's place in `runs`, and in the flat array.

        Then where each run starts among them, as `np.add.reduceat` takes it.
        """
        lengths = self.starts[runs + 1] - self.starts[runs]
        firsts = np.cumsum(lengths) - lengths
        owner = np.repeat(np.arange(len(runs)), lengths)
        return owner, np.arange(len(owner)) + (self.starts[runs] - firsts)[owner], firsts


class Lifetimes(NamedTuple):
    """Each unit lasted until `after`, and had failed by `before`. That is inf for a survivor."""

    after: Array
    before: Array
    units: Array


class Facts(NamedTuple):
    """One entry per record."""

    log_reference: Array  # the longest time that any unit is known to have lasted
    has_time: Array  # whether that is above 0. If not, the reference is the latest inspection.
    units: Array
    exact: Array  # failures whose time is known
    log_times: Array  # the sum of their logs
    inspected: Array  # failures between two inspections
    fixes_shape: Array  # there are two distinct failures, and no one age could explain all of them


class Intervals(NamedTuple):
    """The distinct ones of each record."""

    runs: Ragged
    log_after: Array
    log_before: Array
    units: Array


def _tallied(lives: Lifetimes, codes: Array) -> tuple[Lifetimes, Array]:
    """In order of group and time, with equal rows as one."""
    order = np.lexsort((lives.before, lives.after, codes))
    order = order[lives.units[order] > 0]
    keys = [column[order] for column in (codes, lives.after, lives.before)]
    is_new = np.ones(len(order), bool)
    is_new[1:] = np.any([key[1:] != key[:-1] for key in keys], axis=0)
    codes, after, before = (key[is_new] for key in keys)
    return Lifetimes(after, before, np.bincount(is_new.cumsum() - 1, lives.units[order])), codes


def _log_exposures(log_after: Array, count: Array, codes: Array, groups: int) -> Array:
    """The log of each group's sum of t^k at the knots, or 0 for a group without any time."""
    lasted = np.isfinite(log_after)
    log_after, count = log_after[lasted], count[lasted]
    present, firsts = np.unique(codes[lasted], return_index=True)
    sums = np.ones((groups, len(_KNOTS)))
    for knot, shape in enumerate(np.exp(_KNOTS) if len(present) else ()):
        sums[present, knot] = np.add.reduceat(count * np.exp(np.maximum(shape * log_after, -700)), firsts)
    return array(np.log(sums))


class LifeRecords:
    """All of a scenario's samples, by number. Record 0 holds no data.

    Arrays of samples and of priors carry these numbers, since the samples themselves differ in length.
    """

    def __init__(self) -> None:
        nothing, zero = np.zeros(0), np.zeros(1)
        self.facts = Facts(zero, zero > 0, zero, zero, zero, zero, zero > 0)
        self.intervals = Intervals(Ragged.of_lengths(np.zeros(1)), nothing, nothing, nothing)
        self._lives, self._runs = Lifetimes(nothing, nothing, nothing), Ragged.of_lengths(np.zeros(1))
        self._at_knots = np.zeros((1, len(_KNOTS)))
        self._curves: Curves | None = None

    def add(self, lives: Lifetimes, codes: Array, groups: int) -> Array:
        """Keeps each group as a record, and gives their numbers."""
        lives, codes = _tallied(lives, codes)
        after, before, count = lives
        is_exact, has_failed = after == before, np.isfinite(before)
        is_inspected = has_failed & ~is_exact

        def total(values: Array) -> Array:
            return array(np.bincount(codes, values, groups))

        longest, latest, earliest = np.zeros(groups), np.zeros(groups), np.full(groups, np.inf)
        np.maximum.at(longest, codes, after)
        np.maximum.at(latest, codes[has_failed], before[has_failed])
        np.minimum.at(earliest, codes, before)
        reference = np.select([longest > 0, latest > 0], [longest, latest], 1.0)
        log_after, log_before = np.log(after / reference[codes]), np.log(before / reference[codes])
        facts = Facts(
            log_reference=np.log(reference),
            has_time=longest > 0,
            units=total(count),
            exact=total(count * is_exact),
            log_times=total(np.where(is_exact & (after > 0), count * log_after, 0.0)),
            inspected=total(count * is_inspected),
            fixes_shape=(total(has_failed) >= 2) & (longest > earliest),
        )

        numbers = len(self._at_knots) + np.arange(groups)
        self.facts = Facts(*map(np.append, self.facts, facts))
        self.intervals = Intervals(
            Ragged.of_lengths(np.append(self.intervals.runs.lengths, total(is_inspected))),
            *map(np.append, self.intervals[1:], (x[is_inspected] for x in (log_after, log_before, count))),
        )
        self._lives = Lifetimes(*map(np.append, self._lives, lives))
        self._runs = Ragged.of_lengths(np.append(self._runs.lengths, np.bincount(codes, minlength=groups)))
        self._at_knots = np.vstack([self._at_knots, _log_exposures(log_after, count, codes, groups)])
        self._curves = None
        return numbers

    def lifetimes(self, record: int) -> Lifetimes:
        """Its distinct rows, in order of time."""
        run = slice(*self._runs.starts[record : record + 2])
        return Lifetimes(*(column[run] for column in self._lives))

    def log_exposure(self, records: Array, u: Array) -> Array:
        """The log of the sum of t^k, over the times that all units are known to have lasted."""
        if self._curves is None:
            self._curves = Curves(_KNOTS, self._at_knots)
        return np.where(self.facts.has_time[records], self._curves(records, u), -math.inf)

    def gaps(self, records: Array, shape: Array) -> tuple[Array, Array]:
        """log(before^k - after^k) of each interval, and its count, as (records, intervals).

        A record with fewer intervals than the others repeats its last, with a count of 0.
        """
        runs, log_after, log_before, count = self.intervals
        first, length = runs.starts[records, None], runs.lengths[records, None]
        place = np.arange(length.max(initial=1))
        at, shape = first + np.minimum(place, length - 1), shape[:, None]
        log_gap = shape * log_before[at] + np.log(-np.expm1(shape * (log_after[at] - log_before[at])))
        return log_gap, np.where(place < length, count[at], 0.0)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_curves": None}  # eight times the size of what it is made from
