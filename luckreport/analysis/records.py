"""Typed tables. A table is a list of named tuples, each some of its rows.

A field is an array with an entry per row, or one value for all of them. A nested tuple or mapping adds its
own columns. None leaves cells empty, and a column that is None throughout is left out.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from luckreport.numerics.arrays import Array
from luckreport.scenario.rows import BEFORE_DATA, RowIndex

TextColumn = str | Array
TableColumns = dict[str, Array]


class Keys(NamedTuple):
    prior: str
    dataset: TextColumn
    group: TextColumn
    component: str = ""

    @classmethod
    def of(cls, index: RowIndex, prior: str, rows: Array | int, component: str = "") -> "Keys":
        return cls(prior, index.dataset[rows], index.group[rows], component)

    def row(self, index: RowIndex) -> int:
        """For keys that are about one."""
        return index.of(str(self.dataset), str(self.group))


def stage_of(rows: Array | int) -> TextColumn:
    stages: TextColumn = np.array(["posterior", "prior"], dtype=object)[
        np.equal(rows, BEFORE_DATA).astype(int)
    ]
    return stages


def cells(record: Any) -> dict[str, Any]:
    """By column. A field that is named after a keyword ends in an underscore, and its column does not."""
    by_column: dict[str, Any] = {}
    for name, value in (record if isinstance(record, Mapping) else record._asdict()).items():
        if isinstance(value, Mapping | tuple):
            by_column |= cells(value)
        elif value is not None:
            by_column[name.removesuffix("_")] = value
    return by_column


def stacked(records: Sequence[Any]) -> TableColumns:
    """The records, one under another."""
    blocks = [cells(record) for record in records]
    lengths = [next((len(value) for value in block.values() if np.ndim(value)), 1) for block in blocks]

    def column(name: str) -> Array:
        parts = [block.get(name) for block in blocks]
        numeric = np.asarray(next(part for part in parts if part is not None)).dtype.kind in "fi"
        values, start = np.empty(sum(lengths), dtype=float if numeric else object), 0
        for part, length in zip(parts, lengths, strict=True):
            values[start : start + length] = (np.nan if numeric else "") if part is None else part
            start += length
        return values

    return {name: column(name) for name in dict.fromkeys(name for block in blocks for name in block)}
