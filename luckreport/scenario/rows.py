"""A scenario's data as numbered rows, and the priors that each row updates."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from luckreport.datasets.sample import Dataset, Sample
from luckreport.numerics.arrays import Array

Pairing = dict[tuple[str, str | None], list[str]]  # the priors of each (dataset, group), the primary first
POOL = None  # in place of a group: the dataset as a whole
OTHERS = ""  # in place of a group: each group that has no entry of its own

BEFORE_DATA = 0  # the row with an empty sample, whose posteriors are the priors


class RowIndex:
    """`BEFORE_DATA` comes first, then each dataset as a whole, and then their groups."""

    def __init__(
        self, datasets: Mapping[str, Dataset], priors: Sequence[str], pairing: Pairing, categories: int = 0
    ) -> None:
        self._priors, self._pairing = list(priors), pairing
        self._group_names = {name: data.group_names for name, data in datasets.items() if data.group_names}
        zero = np.zeros(1)
        empty = Sample(zero, np.zeros((1, categories)) if categories else zero, zero, zero > 0, zero)
        pools, groups = (
            [data.pooled for data in datasets.values()],
            [data.groups for data in datasets.values()],
        )
        self.sample = Sample.join([empty, *pools, *groups])

        dataset, group = ["", *datasets], [""] * (1 + len(datasets))
        self.pooled = {name: row for row, name in enumerate(datasets, start=1)}
        self.groups: dict[str, Array] = {}
        for name, group_names in self._group_names.items():
            self.groups[name] = len(dataset) + np.arange(len(group_names))
            dataset += [name] * len(group_names)
            group += group_names
        self.dataset, self.group = np.array(dataset, dtype=object), np.array(group, dtype=object)

    def __len__(self) -> int:
        return len(self.dataset)

    def of(self, dataset: str, group: str = "") -> int:
        if not group:
            return self.pooled[dataset] if dataset else BEFORE_DATA
        return int(self.groups[dataset][self._group_names[dataset].index(group)])

    @cached_property
    def listed(self) -> Array:
        """The rows of the main tables: each dataset, or else its groups."""
        parts = [self.groups.get(name, [row]) for name, row in self.pooled.items()]
        return np.concatenate([np.zeros(0, dtype=int), *parts])

    @cached_property
    def leading(self) -> list[int]:
        """Each dataset as a whole. Groups that are arms of a contrast stand in, if their priors differ."""
        rows = []
        for name, pool in self.pooled.items():
            arms = [self.of(name, group) for dataset, group in self._pairing if dataset == name and group]
            are_alike = all(self.priors_of(arm) == self.priors_of(pool) for arm in arms)
            rows += [pool] if are_alike else arms
        return rows

    @property
    def reported(self) -> list[int]:
        """The rows that a report is about: the leading ones, or the priors alone if there are no data."""
        return self.leading or [BEFORE_DATA]

    def priors_of(self, row: int) -> list[str]:
        """The priors that a row's data update, with their primary one first."""
        if row == BEFORE_DATA:
            return self._priors
        dataset = self.dataset[row]
        return self._pairing.get((dataset, self.group[row] or POOL), self._pairing[dataset, OTHERS])

    @cached_property
    def _rank(self) -> dict[str, Array]:
        """By prior, its place among the priors of each row; -1 where it is not one of them."""
        ranks = {prior: np.full(len(self), -1, np.int16) for prior in self._priors}
        named = [self.of(dataset, group) for dataset, group in self._pairing if group]
        alike = [np.setdiff1d(rows, named, assume_unique=True) for rows in self.groups.values()]
        alike += [np.array([row]) for row in (BEFORE_DATA, *self.pooled.values(), *named)]
        for rows in filter(len, alike):
            for place, prior in enumerate(self.priors_of(rows[0])):
                ranks[prior][rows] = place
        return ranks

    def updating(self, prior: str, rows: Array) -> Array:
        """Those of the rows whose data update this prior."""
        return np.asarray(rows[self._rank[prior][rows] >= 0])

    def led_by(self, prior: str, rows: Array) -> Array:
        """Those of the rows whose primary prior this is."""
        return np.asarray(rows[self._rank[prior][rows] == 0])
