"""A table as CSV, at full precision."""

import re
from collections.abc import Iterator

from pydantic_core import to_json

from luckreport.analysis.records import in_batches, stacked
from luckreport.analysis.tables import AnyStudy, at_work, header, records_of, table_names
from luckreport.numerics.arrays import Array

_ROWS_AT_ONCE = 50_000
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


def _parts(study: AnyStudy, name: str, names: list[str]) -> Iterator[bytes]:
    yield f"{','.join(names)}\n".encode()
    with at_work(study, f"writing {name}"):
        for batch in in_batches(records_of(study, name), _ROWS_AT_ONCE):
            rows = zip(*map(_cells, stacked(batch, names).values()), strict=True)
            yield "\n".join([*map(",".join, rows), ""]).encode()


def csv_streams(study: AnyStudy) -> dict[str, Iterator[bytes]]:
    """By table. The statistics are computed now, and the text as it is read: it may run to gigabytes."""
    return {name: _parts(study, name, names) for name in table_names(study) if (names := header(study, name))}


def csv_tables(study: AnyStudy) -> dict[str, bytes]:
    return {name: b"".join(parts) for name, parts in csv_streams(study).items()}
