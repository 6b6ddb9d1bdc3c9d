"""Typed tables. A table is a list of named tuples, each some of its rows.

A field is an array with an entry per row, or one value for all of them. A nested tuple or mapping adds its
own columns. None leaves cells empty, and a column that is None throughout is left out.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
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


def column_names(records: Iterable[Any]) -> list[str]:
    return list(dict.fromkeys(name for record in records for name in cells(record)))


def _length(block: dict[str, Any]) -> int:
    return next((len(value) for value in block.values() if np.ndim(value)), 1)


def stacked(records: Iterable[Any], names: Sequence[str] = ()) -> TableColumns:
    """The records, one under another: in the named columns, or else in all that they have."""
    blocks = [cells(record) for record in records]
    lengths = [_length(block) for block in blocks]

    def column(name: str) -> Array:
        parts = [block.get(name) for block in blocks]
        numeric = np.asarray(next((part for part in parts if part is not None), "")).dtype.kind in "fi"
        values, start = np.empty(sum(lengths), dtype=float if numeric else object), 0
        for part, length in zip(parts, lengths, strict=True):
            values[start : start + length] = (np.nan if numeric else "") if part is None else part
            start += length
        return values

    return {name: column(name) for name in names or column_names(blocks)}


def in_batches(records: Iterable[Any], size: int) -> Iterator[list[dict[str, Any]]]:
    """The same rows in the same order, fewer than twice `size` at a time. A long record is cut."""
    batch, count = [], 0
    for block in map(cells, records):
        for start in range(0, _length(block), size):
            rows = slice(start, start + size)
            batch.append({name: value[rows] if np.ndim(value) else value for name, value in block.items()})
            count += _length(batch[-1])
            if count >= size:
                yield batch
                batch, count = [], 0
    if batch:
        yield batch
