"""Splits delimited text into cells."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from luckreport import limits
from luckreport.datafiles.cells import NUMERIC, Cells, fold, shown
from luckreport.datafiles.grid import BLOCK_CELLS, Block, Grid, gather, is_comment
from luckreport.datafiles.header import (
    SEARCHED_ROWS,
    Header,
    Wanted,
    check_unique,
    find_header,
    holds,
    no_header,
)
from luckreport.errors import InputError

_ONE_COLUMN = "\x1f"  # a separator that leaves `1,5` whole
_SEPARATORS = (_ONE_COLUMN, "\t", ";", "|", ",")
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_LINE_BYTES = 4_000_000
_FAST_FROM_LINES = 20_000  # fewer do not repay the import of pandas


def _check_size(path: Path) -> None:
    feeds = returns = 0
    with path.open("rb") as file:
        while chunk := file.read(_LINE_BYTES):
            before = feeds + returns
            feeds, returns = feeds + chunk.count(b"\n"), returns + chunk.count(b"\r")
            if len(chunk) == _LINE_BYTES and feeds + returns == before:
                raise InputError(f"{path.name} is not a table: it has a line of over 4 MB.", "file")
            if max(feeds, returns) > limits.ROWS + 1:
                raise InputError(
                    f"{path.name} has more than {limits.ROWS:,} rows, the limit. "
                    "Split it, or give its totals in the scenario.",
                    "file",
                )


def _not_text(name: str) -> InputError:
    return InputError(f"{name} is neither text nor an xlsx workbook. Save it as CSV (UTF-8) or xlsx.", "file")


def _split(line: str, more: Iterator[str], separator: str) -> tuple[list[str], int]:
    """A row's cells and its number of lines. It draws on `more` while a quote is open."""
    if '"' not in line or line.startswith("# "):
        return line.rstrip("\n").split(separator), 1
    reader = csv.reader(chain([line], more), delimiter=separator, skipinitialspace=True)
    return next(reader), reader.line_num


def _head_row(lines: list[str], at: int, separator: str) -> tuple[list[str], int]:
    try:
        return _split(lines[at], iter(lines[at + 1 : at + 20]), separator)
    except csv.Error:
        return [], 1


def _locate(lines: list[str], wanted: Wanted, name: str) -> tuple[Header, str]:
    """The header, and the separator that splits it into the wanted names."""
    declared = _DECLARED.fullmatch(lines[0]) if lines else None
    options = [declared[1]] if declared and declared[1] != '"' else list(_SEPARATORS)
    words = [fold(column.name).split('"')[0].split(" ")[0] for column in wanted.values()]
    current = options[0]

    def separators(at: int) -> list[str]:
        """A comma does not split lines that all have a tab, a semicolon or a pipe outside quotes."""
        near = [re.sub('"[^"]*"', "", line) for line in lines[at : at + 5] if line.strip()]
        others = len(options) > 1 and any(all(s in line.strip() for line in near) for s in "\t;|")
        return [s for s in options if not (others and s == "," and ",\t" not in lines[at])]

    found: dict[int, str] = {}

    def rows() -> Iterator[list[str]]:
        nonlocal current
        for at, line in enumerate(lines):
            text = fold("".join(lines[at : at + 20]) if '"' in line else line)
            if all(word in text for word in words):
                splits = {s: _head_row(lines, at, s)[0] for s in separators(at)}
                fits = [s for s, row in splits.items() if holds(row, wanted)]
                current = max(fits, key=lambda s: len(splits[s]), default=current)
            found[at + 1] = current
            yield _head_row(lines, at, current)[0]

    if header := find_header(rows(), wanted):
        return header, found[header.row]
    splits = (_head_row(lines, at, s)[0] for at in range(min(len(lines), 30)) for s in separators(at))
    raise no_header(splits, wanted, name)


def _regular(lines: list[str], separator: str, header: Header) -> Cells | None:
    """The cells of a large block by pandas' C parser, if each line is one row that fits the header."""
    if len(lines) < _FAST_FROM_LINES or not separator.isascii() or not header.names[-1]:
        return None
    import pandas as pd

    try:
        frame = pd.read_csv(
            io.BytesIO("".join(lines).encode()),
            sep=separator,
            header=None,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except (pd.errors.ParserError, pd.errors.EmptyDataError):
        return None
    return frame.to_numpy() if frame.shape == (len(lines), len(header.names)) else None


def _overflow(row: list[str], separator: str, header: Header, named: int) -> str | None:
    """What is wrong with a row that runs past the last named column."""
    width = len(header.names)
    spare = [cell.strip() for cell in row[named:]]
    split = False
    if separator == ",":
        # The decimals of an unquoted 1,5 land in the next column, and push the others to the right.
        whole = [cell.lstrip("-").isdigit() for cell in row] + [False] * (width + 1)
        shifted = len(row) > width and named - 1 not in header.numeric
        split = any(whole[i] and whole[i + 1] and (shifted or i + 1 == named) for i in header.numeric)
    if not (split or any(spare[width - named :])) or is_comment(row, header):
        return None
    return (
        f"'{shown(separator.join(row))}' has {len(row)} cells, but the header names {named}. "
        f"Put quotes around each value that contains '{separator}', or name the extra column."
    )


def _swallows_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether the lines of one row come from stray quotes, rather than from a cell with line breaks."""
    try:
        next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    rows = [line.strip("\n").split(separator) for line in lines]
    return all(len(row) == width and any(map(NUMERIC.fullmatch, row)) for row in rows)


def _blocks(file: Iterator[str], number: int, separator: str, header: Header, name: str) -> Iterator[Block]:
    """The rows from line `number` on, each as wide as the header."""
    width = len(header.names)
    named = max(i for i, cell in enumerate(header.names) if cell) + 1
    while lines := list(
        islice(file, max(BLOCK_CELLS // width, min(_FAST_FROM_LINES, 4_000_000 // width), 1))
    ):
        if "\0" in "".join(lines):
            raise _not_text(name)
        if (cells := _regular(lines, separator, header)) is not None:
            yield np.arange(number, number + len(lines)), cells
            number += len(lines)
            continue
        rows, numbers, rest = [], [], iter(lines)
        for line in rest:
            taken = [line]
            try:
                row, _ = _split(
                    line, _recorded(chain(rest, file, ["\n"]), taken) if '"' in line else rest, separator
                )
            except csv.Error:
                row = []
            problem = _overflow(row, separator, header, named) if len(row) > named else None
            if not row or (len(taken) > 1 and _swallows_rows(taken, separator, width)):
                problem = f"a quote in '{shown(line.strip())}' is not closed in its cell. Close or delete it."
            if problem:
                raise InputError(f"{name}, row {number}: {problem}", "file")
            rows.append(row if len(row) == width else (row + [""] * width)[:width])
            numbers.append(number)
            number += len(taken)
        yield np.array(numbers, np.int64), np.array(rows, object)


def _recorded(lines: Iterator[str], taken: list[str]) -> Iterator[str]:
    for line in lines:
        taken.append(line)
        yield line


def read_delimited(path: Path, wanted: Wanted) -> Grid:
    _check_size(path)
    text = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    if text is None:
        raise _not_text(path.name)
    encoding = text.encoding
    del text
    try:
        with path.open(encoding=encoding) as file:
            head = [line.lstrip("\ufeff") for line in islice(file, SEARCHED_ROWS)]
            if any("\0" in line for line in head):
                raise _not_text(path.name)
            header, separator = _locate(head, wanted, path.name)
            check_unique(header, wanted, path.name)
            start = header.row - 1 + _head_row(head, header.row - 1, separator)[1]
            blocks = _blocks(chain(head[start:], file), start + 1, separator, header, path.name)
            return gather(path.name, "," if separator == _ONE_COLUMN else separator, header, blocks)
    except UnicodeError:
        raise _not_text(path.name) from None
