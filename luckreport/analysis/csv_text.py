"""A table as CSV, at full precision."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, repeat
from typing import Any

import numpy as np
import orjson

from luckreport.analysis.records import cells, is_column, is_numeric, length
from luckreport.analysis.tables import AnyStudy, at_work, header, records_of, table_names

_ROWS_AT_ONCE = 5_000
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_PLAIN_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_INFINITY = sys.float_info.max  # JSON has none, so this stands in for it


def _text(value: object) -> bytes:
    if not isinstance(value, str):
        return b"" if value is None else str(value).lower().encode()
    if _FORMULA.match(value) and not _PLAIN_NUMBER.fullmatch(value):
        value = f"'{value}"  # a spreadsheet would run it
    # A semicolon or tab is quoted too: some spreadsheets split on them, which would start a new cell.
    if _NEEDS_QUOTES.search(value):
        value = '"' + value.replace('"', '""') + '"'
    return value.encode()


def _numbers(columns: Sequence[Any], count: int) -> list[bytes]:
    """For each row, the text of some neighbouring columns, in the shortest digits that give each value back.

    A JSON writer finds those twenty times as fast as `repr`, and already puts commas between them.
    """
    block = np.empty((count, len(columns)))
    for place, column in enumerate(columns):
        block[:, place] = column
    block += 0.0  # never -0.0
    text = orjson.dumps(block.clip(-_INFINITY, _INFINITY), option=orjson.OPT_SERIALIZE_NUMPY)
    if not np.isfinite(block).all():
        text = text.replace(b"null", b"").replace(orjson.dumps(_INFINITY), b"inf")
    return text.replace(b".0,", b",").replace(b".0]", b"]")[2:-2].split(b"],[")


class _Writer:
    def __init__(self, study: AnyStudy) -> None:
        self._study = study
        self._text = cache(_text)  # labels repeat a great deal

    def _lines(self, columns: Sequence[Any], count: int) -> bytes:
        pieces: list[Iterable[bytes]] = []
        for numeric, run in groupby(columns, is_numeric):
            if numeric:
                pieces.append(_numbers(list(run), count))
            else:
                pieces += (self._labels(column, count) for column in run)
        return b"\n".join([*map(b",".join, zip(*pieces, strict=True)), b""])

    def _labels(self, column: Any, count: int) -> Iterable[bytes]:
        return map(self._text, column.tolist()) if is_column(column) else repeat(self._text(column), count)

    def parts(self, table: str, names: list[str]) -> Iterator[bytes]:
        yield f"{','.join(names)}\n".encode()
        with at_work(self._study, f"writing {table}"):
            for record in map(cells, records_of(self._study, table)):
                columns: list[Any] = [record.get(name) for name in names]
                count = length(record)
                for start in range(0, count, _ROWS_AT_ONCE):
                    rows = slice(start, start + _ROWS_AT_ONCE)
                    some = [column[rows] if is_column(column) else column for column in columns]
                    yield self._lines(some, min(count - start, _ROWS_AT_ONCE))


def csv_streams(study: AnyStudy) -> dict[str, Iterator[bytes]]:
    """By table. The statistics are computed now, and the text as it is read: it may run to gigabytes."""
    writer = _Writer(study)
    return {name: writer.parts(name, names) for name in table_names(study) if (names := header(study, name))}


def csv_tables(study: AnyStudy) -> dict[str, bytes]:
    return {name: b"".join(parts) for name, parts in csv_streams(study).items()}
