"""A table as CSV, at full precision."""

import re

from pydantic_core import to_json

from luckreport.analysis.records import TableColumns
from luckreport.analysis.tables import AnyStudy, columns, table_names
from luckreport.numerics.arrays import Array

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_PLAIN_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def _text(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value).lower()
    if _FORMULA.match(value) and not _PLAIN_NUMBER.fullmatch(value):
        value = f"'{value}"  # a spreadsheet would run it
    # A semicolon or tab is quoted too: some spreadsheets split on them, which would start a new cell.
    return '"' + value.replace('"', '""') + '"' if _NEEDS_QUOTES.search(value) else value


def _numbers(column: Array) -> list[str]:
    """The shortest digits that give each value back. A JSON writer finds them ten times as fast as `repr`."""
    listed = to_json((column + 0.0).tolist(), inf_nan_mode="constants").decode()[1:-1] + ","
    return listed.replace(".0,", ",").replace("NaN", "").replace("Infinity", "inf").split(",")[:-1]


def _cells(column: Array) -> list[str]:
    if column.dtype != object:
        return _numbers(column)
    values = column.tolist()  # they repeat a great deal, so each distinct one is formatted once
    return list(map({value: _text(value) for value in set(values)}.__getitem__, values))


def to_csv(table: TableColumns) -> bytes:
    count, parts = len(next(iter(table.values()))), [",".join(table).encode()]
    for start in range(0, count, 50_000):
        cells = (_cells(column[start : start + 50_000]) for column in table.values())
        parts.append("\n".join(map(",".join, zip(*cells, strict=True))).encode())
    return b"\n".join([*parts, b""])


def csv_tables(study: AnyStudy) -> dict[str, bytes]:
    return {name: to_csv(table) for name in table_names(study) if (table := columns(study, name))}
