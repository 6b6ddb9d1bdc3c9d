"""A table as CSV, at full precision."""

import re

import numpy as np

from luckreport.analysis.records import TableColumns
from luckreport.analysis.study import Study
from luckreport.analysis.tables import TABLES, columns
from luckreport.numerics.arrays import Array

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_PLAIN_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def _text(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value).lower()
    if _FORMULA.match(value) and not _PLAIN_NUMBER.fullmatch(value):
        value = f"'{value}"  # a spreadsheet would run it
    # A semicolon or tab is quoted too: some spreadsheets split on them, which would start a new cell.
    return '"' + value.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', value) else value


def _number(value: float) -> str:
    return "" if value != value else repr(value + 0.0).removesuffix(".0")


def _cells(column: Array) -> list[str]:
    """Columns repeat their values a great deal, so each distinct one is formatted once."""
    if column.dtype == object:
        values = column.tolist()
        return list(map({value: _text(value) for value in set(values)}.__getitem__, values))
    distinct, back = np.unique(column, return_inverse=True)
    cells: list[str] = np.array([*map(_number, distinct.tolist())], dtype=object)[back].tolist()
    return cells


def to_csv(table: TableColumns) -> bytes:
    count, parts = len(next(iter(table.values()))), [",".join(table).encode()]
    for start in range(0, count, 50_000):
        cells = (_cells(column[start : start + 50_000]) for column in table.values())
        parts.append("\n".join(map(",".join, zip(*cells, strict=True))).encode())
    return b"\n".join([*parts, b""])


def csv_tables(study: Study) -> dict[str, bytes]:
    return {name: to_csv(table) for name in TABLES if (table := columns(study, name))}
