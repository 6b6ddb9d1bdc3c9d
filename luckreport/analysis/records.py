"""Typed tables. A table is a list of named tuples, each some of its rows.

A field is an array with an entry per row, or one value for all of them. A nested tuple or dict adds its
own columns. None leaves cells empty, and a column that is None throughout is left out.
"""

from collections.abc import Iterable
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
    for name, value in (record if isinstance(record, dict) else record._asdict()).items():
        if isinstance(value, dict | tuple):
            by_column |= cells(value)
        elif value is not None:
            by_column[name.removesuffix("_")] = value if is_column(value) else _single(value)
    return by_column


def _single(value: Any) -> Any:
    return value.item() if isinstance(value, np.ndarray | np.generic) else value


def is_column(value: Any) -> bool:
    """An entry per row, and not one value for all."""
    return isinstance(value, np.ndarray) and value.ndim > 0


def is_numeric(cell: Any) -> bool:
    """Of a value in `cells`. A flag is not."""
    return cell.dtype.kind in "fi" if is_column(cell) else type(cell) in (int, float)


def length(block: dict[str, Any]) -> int:
    """The number of rows in a record's `cells`."""
    return next((len(value) for value in block.values() if is_column(value)), 1)


def column_names(records: Iterable[Any]) -> list[str]:
    return list(dict.fromkeys(name for record in records for name in cells(record)))


def stacked(records: Iterable[Any]) -> TableColumns:
    """The records, one under another."""
    blocks = [cells(record) for record in records]
    lengths = [length(block) for block in blocks]

    def column(name: str) -> Array:
        parts = [block.get(name) for block in blocks]
        numeric = is_numeric(next(part for part in parts if part is not None))
        values, start = np.empty(sum(lengths), dtype=float if numeric else object), 0
        for part, count in zip(parts, lengths, strict=True):
            values[start : start + count] = (np.nan if numeric else "") if part is None else part
            start += count
        return values

    return {name: column(name) for name in column_names(blocks)}
