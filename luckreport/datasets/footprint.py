"""Which cells of a file a dataset has used."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from luckreport.datafiles import DataTable, Labels
from luckreport.numerics.arrays import Array

# The roles that hold what was observed. Two datasets may share a column of sizes.
_OBSERVED = {"values", "successes", "events", "failures", "counts", "end", "before"}
_OBSERVED |= {"mean", "tau", "estimate"}


@dataclass(frozen=True)
class Footprint:
    path: Path
    sheet: str
    observed: frozenset[int]  # the columns that hold the observations
    count: int | None  # the column of counts
    flag: int | None  # the column that tells failures from censored rows
    rows: Array
    by: Labels | None

    @classmethod
    def of(cls, path: Path, table: DataTable) -> "Footprint":
        places = table.places
        observed = frozenset(place for role, place in places.items() if role.split(".")[0] in _OBSERVED)
        flag = places.get("failed", places.get("censored"))
        return cls(path, table.sheet, observed, places.get("count"), flag, table.rows, table.labels.get("by"))

    def of_groups(self, groups: set[str]) -> "Footprint":
        return replace(self, rows=self.rows[self.by.among(groups)], by=None) if self.by else self

    def shared_rows(self, other: "Footprint") -> Array:
        """The rows that give both the same observations. Different columns of one row give different ones."""
        same_sheet = self.path.samefile(other.path) and self.sheet == other.sheet
        pairs = ((self.count, other.count), (self.flag, other.flag))
        told_apart = any(None not in (own, theirs) and own != theirs for own, theirs in pairs)
        if not same_sheet or told_apart or self.observed.isdisjoint(other.observed):
            return self.rows[:0]
        return self.rows[np.isin(self.rows, other.rows)]
