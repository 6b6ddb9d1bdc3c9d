"""Data, shrunk to sufficient statistics."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from luckreport.datafiles import Labels
from luckreport.datasets.footprint import Footprint
from luckreport.datasets.observations import Observations
from luckreport.datasets.trend import Trend
from luckreport.errors import InputError, suggest
from luckreport.families import BaseFamily
from luckreport.families.base import State
from luckreport.families.rows import Rows
from luckreport.numerics.arrays import Array, Values, array, thinned

PATH_POINTS = 40


class Sample(NamedTuple):
    """One entry per sample. With categories, `tau` has a last axis for them."""

    n: Array
    tau: Array
    ss: Array  # squared deviations or, for a family without a sufficient statistic, the number of its record
    timed: Array
    log_peak: Array  # the log likelihood at the family's `best_y`

    @classmethod
    def of(cls, n: Values, tau: Values, ss: Values = 0.0, timed: Values = False) -> "Sample":
        """From a summary alone, for which only the part of the evidence that involves the prior is known."""
        return cls(array(n), array(tau), array(ss), np.asarray(timed, dtype=bool), array(0.0))

    @classmethod
    def join(cls, samples: Sequence["Sample"]) -> "Sample":
        return cls(*(np.concatenate(parts) for parts in zip(*samples, strict=True)))

    def take(self, rows: Array | int | list[int]) -> "Sample":
        return Sample(*(part[rows] for part in self))

    def marginal(self, categories: Sequence[int]) -> "Sample":
        """These categories against the rest."""
        return self._replace(tau=self.tau[..., list(categories)].sum(axis=-1)) if categories else self

    def plus(self, other: "Sample") -> "Sample":
        """The two as one sample."""
        n = self.n + other.n
        between = np.nan_to_num((self.mean - other.mean) ** 2) * self.n * other.n / np.maximum(n, 1)
        return Sample.of(n, self.tau + other.tau, self.ss + other.ss + between, self.timed | other.timed)

    def updating(self, n0: Values, tau0: Values, sd0: Values = np.nan) -> State:
        """This sample with a conjugate prior."""
        return State(n0, tau0, sd0, self.n, self.tau, self.ss, self.timed)

    def without_prior(self) -> State:
        return self.updating(0.0, 0.0)

    @property
    def sufficient(self) -> dict[str, Array]:
        """All that a posterior depends on."""
        return {"n": self.n, "tau": self.tau, "ss": self.ss, "timed": self.timed}

    @property
    def mean(self) -> Array:
        return np.where(self.n > 0, self.tau / np.where(self.n > 0, self.n, 1), np.nan)

    @property
    def sd(self) -> Array:
        """With divisor n - 1, for a family that keeps the squared deviations."""
        return np.where(self.n > 1, np.sqrt(self.ss / np.maximum(self.n - 1, 1)), np.nan)


NO_DATA = Sample.of(0.0, 0.0)


@dataclass
class Dataset:
    pooled: Sample  # one entry
    groups: Sample  # one entry per value of `by`
    group_names: list[str]
    path: Sample  # the pooled data as they accumulate
    observations: list[Observations]
    in_order: bool  # the path follows real rows; otherwise it grows at the observed mean
    categories: list[str] = field(default_factory=list)
    source: str = ""
    from_file: bool = False
    used: int = 0
    skipped: dict[str, int] = field(default_factory=dict)
    skipped_share: float = 0.0  # of the units, trials or exposure, in rows that miss a cell
    trend: Trend | None = None
    fractional: bool = False  # some count is not whole, so no distribution of counts describes it
    footprint: Footprint | None = None  # as long as the file, so kept only while the scenario is checked

    def align(self, categories: list[str]) -> None:
        """Order any counts by the scenario's categories."""
        if not self.categories:
            return
        for name in self.categories:
            if name not in categories:
                raise InputError(f"The priors have no category '{name}'. {suggest(name, categories)}")
        move = np.array([[own == name for name in categories] for own in self.categories], dtype=float)
        samples = (sample._replace(tau=sample.tau @ move) for sample in (self.pooled, self.groups, self.path))
        self.pooled, self.groups, self.path = samples
        self.categories = categories


class Grouping:
    """Sums by group. They are pairwise, so ten million rows lose no digits."""

    def __init__(self, codes: Array, count: int) -> None:
        self.codes, self.count = codes, count
        self._order = np.argsort(codes, kind="stable") if (np.diff(codes) < 0).any() else slice(None)
        self._starts = np.searchsorted(codes[self._order], np.arange(count))

    def total(self, values: Values) -> Array:
        return array(
            np.add.reduceat(np.broadcast_to(array(values), self.codes.shape)[self._order], self._starts)
        )


def reduce(family: BaseFamily, rows: Rows, groups: Grouping, category: Labels | None = None) -> Sample:
    """One sample per group. `category` holds each row's category, for families that have them."""

    def total(values: Values) -> Array:
        repeated = np.where(rows.repeats > 0, values * rows.repeats, 0.0)  # 0 even of an infinite term
        return groups.total(repeated)

    n, timed = total(rows.n), total(rows.timed) > 0
    if category is not None:
        kinds = len(category.names)
        cells = groups.codes * kinds + category.codes
        tau = np.bincount(cells, rows.n * rows.repeats, groups.count * kinds).reshape(-1, kinds)
        return Sample(n, array(tau), np.zeros(len(n)), timed, np.zeros(len(n)))
    tau = total(rows.tau)
    y = family.best_y(n, tau)[groups.codes]
    ss = (
        total(family.squares(rows, y))
        if family.has_statistic
        else family.keep(rows, groups.codes, groups.count)
    )
    return Sample(n, tau, ss, timed, total(family.log_peak(rows, y)))


def in_sequence(family: BaseFamily, rows: Rows, category: Labels | None) -> Sample:
    """The data after evenly spread numbers of observations. A repeated row is cut at each point in it."""
    row_ends = np.broadcast_to(rows.repeats, rows.n.shape).cumsum()
    points = thinned(int(row_ends[-1]), PATH_POINTS) + 1
    ends = row_ends
    if np.ndim(rows.repeats):
        ends = np.union1d(row_ends[row_ends > 0], points)
        origin = np.searchsorted(row_ends, ends)
        rows = rows.take(origin)._replace(repeats=np.diff(ends, prepend=0))
        category = category and Labels(category.codes[origin], category.names)
    return _accumulate(reduce(family, rows, Grouping(np.searchsorted(points, ends), len(points)), category))


def _accumulate(parts: Sample) -> Sample:
    """Running totals of consecutive samples."""
    n, ss = parts.n.cumsum(), parts.ss.cumsum()
    if parts.tau.ndim == 1 and n[-1] > 0:
        gap = np.nan_to_num(parts.mean - parts.tau.sum() / n[-1])  # centred, so that no digits cancel
        ss = ss + np.maximum(
            (parts.n * gap**2).cumsum() - (parts.n * gap).cumsum() ** 2 / np.where(n > 0, n, 1), 0
        )
    return Sample(n, parts.tau.cumsum(axis=0), ss, parts.timed.cumsum() > 0, np.zeros(len(n)))


def grow(pooled: Sample, whole: bool) -> Sample:
    """Smaller samples with the same mean and spread, ending at the observed one."""
    n = float(pooled.n[0])
    share = np.arange(1, PATH_POINTS + 1) / PATH_POINTS
    if whole and n >= 2 and n % 1 == 0 and not pooled.timed[0]:
        share = np.unique(np.ceil(share * n)) / n
    ss = pooled.ss * np.maximum(share * n - 1, 0) / max(n - 1, 1)
    tau = np.multiply.outer(share, pooled.tau[0])
    return Sample(share * n, tau, ss, np.repeat(pooled.timed, len(share)), np.zeros(len(share)))
