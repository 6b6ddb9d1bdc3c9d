"""What a caller asks for, and what it gets."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from luckreport.datafiles.cells import Floats, Mask
from luckreport.errors import InputError

# Reasons for skipping a row that can bias a result, so that reports point them out.
EMPTY = "empty or NA"
OTHER_CASE = "matched by where only in another case"

Kind = Literal["number", "flag", "label"]  # a flag is a label that a totals row may add up


@dataclass(frozen=True)
class Column:
    name: str  # as the scenario typed it
    kind: Kind


@dataclass(frozen=True)
class Labels:
    codes: NDArray[np.intp]
    names: list[str]  # in order of first appearance

    def among(self, names: Collection[str]) -> Mask:
        return np.array([name in names for name in self.names], bool)[self.codes]

    def take(self, rows: Mask) -> "Labels":
        codes = self.codes[rows]
        first = np.full(len(self.names), len(codes))
        np.minimum.at(first, codes, np.arange(len(codes)))
        order = np.argsort(first)
        return Labels(np.argsort(order)[codes], [self.names[i] for i in order if first[i] < len(codes)])


@dataclass
class DataTable:
    """The chosen rows. Columns are keyed by role."""

    source: str  # the file, and the sheet, as messages name them
    rows: NDArray[np.int64]  # as an editor or spreadsheet numbers them
    numbers: dict[str, Floats] = field(default_factory=dict)
    labels: dict[str, Labels] = field(default_factory=dict)
    missing: dict[str, Mask] = field(default_factory=dict)
    blank: dict[str, Mask] = field(default_factory=dict)  # the missing numbers that are empty, and not NA
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    sheet: str = ""
    places: dict[str, int] = field(default_factory=dict)  # where each column stands in the file
    inferred_marks: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, set[str]] = field(default_factory=dict)  # labels in the rows that were not chosen
    unused_counts: list[str] = field(default_factory=list)  # columns that seem to count each row
    one_column: bool = False  # then an empty cell is a blank row

    def complete(self) -> "DataTable":
        """Without the rows that miss a cell."""
        kept, skipped = np.ones(len(self.rows), bool), self.skipped.copy()
        for role in sorted(self.missing, key=lambda role: role == "by"):
            skipped["empty group" if role == "by" else EMPTY] += int((kept & self.missing[role]).sum())
            kept &= ~self.missing[role]
        if not kept.any():
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in (+skipped).items())
            raise InputError(
                f"{self.source} has no usable row ({reasons}). Check the columns and `where`.", "file"
            )
        table = replace(self, missing={}, blank={}, skipped=+skipped)
        if not kept.all():
            table.rows = self.rows[kept]
            table.numbers = {role: column[kept] for role, column in self.numbers.items()}
            table.labels = {role: column.take(kept) for role, column in self.labels.items()}
        return table
