"""Splits delimited text into cells."""

import csv
import io
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from luckreport import limits
from luckreport.datafiles.cells import NUMERIC, Cells, array, shown
from luckreport.datafiles.dialect import LINE_BYTES, ONE_COLUMN, SPACED, is_row, locate, split
from luckreport.datafiles.header import SEARCHED_ROWS, Header, WantedColumns, check_unique
from luckreport.datafiles.raw import BLOCK_CELLS, Chunk, RawTable, gather, is_comment
from luckreport.decoding import decode
from luckreport.errors import InputError

_FAST_FROM = 5_000_000  # bytes in a file; fewer do not repay the import of pandas


def _check_size(path: Path) -> None:
    """Refuses a file past the limits before it is decoded. Lines may end in \\n, \\r or both."""
    feeds = returns = 0
    with path.open("rb") as file:
        while chunk := file.read(LINE_BYTES):
            before = feeds + returns
            feeds, returns = feeds + chunk.count(b"\n"), returns + chunk.count(b"\r")
            if len(chunk) == LINE_BYTES and feeds + returns == before:
                raise InputError(f"{path.name} is not a table: it has a line of over 4 MB.", "file")
            if max(feeds, returns) > limits.ROWS + 1:
                raise InputError(
                    f"{path.name} has more than {limits.ROWS:,} rows, the limit. "
                    "Split it, or give its totals in the scenario.",
                    "file",
                )


def _not_text(name: str) -> InputError:
    return InputError(
        f"{name} is neither text, a workbook nor a SAS file. Save it as CSV (UTF-8) or xlsx.", "file"
    )


def _regular(text: str, separator: str) -> Cells | None:
    """The cells by pandas' C parser, unless the rows are ragged."""
    if not separator.isascii():
        return None
    import pandas as pd

    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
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
    return frame.to_numpy()


def _overflow(row: list[str], separator: str, header: Header, named: int) -> str | None:
    """What is wrong with a row that runs past the last named column."""
    width = len(header.names)
    spare = [cell.strip() for cell in row[named:]]
    torn = False
    if separator == ",":
        # The decimals of an unquoted 1,5 land in the next column, and push the others to the right.
        whole = {i for i, cell in enumerate(row) if cell.lstrip("-").isdigit()}
        shifted = len(row) > width and named - 1 not in header.numeric
        torn = any(i in whole and i + 1 in whole and (shifted or i + 1 == named) for i in header.numeric)
    if not (torn or any(spare[width - named :])) or is_comment(row, header):
        return None
    return (
        f"'{shown(separator.join(row))}' has {len(row)} cells, but the header names {named}. "
        f"Put quotes around each value that contains '{separator}', or name the extra column."
    )


def _swallows_rows(lines: list[str], separator: str, header: Header) -> bool:
    """Whether the lines of one row come from stray quotes, rather than from a cell with line breaks."""
    try:
        next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    rows = [line.strip("\n").split(separator) for line in lines]
    if any(len(row) != len(header.names) for row in rows):
        return False
    return any(all(NUMERIC.fullmatch(cell.strip()) for cell in column) for column in zip(*rows, strict=True))


def _spaced_row(line: str, separator: str, width: int) -> tuple[list[str], str | None]:
    """The cells between spaces, and what is wrong if some are absent: nothing tells which."""
    if not is_row(line):
        return ["#" if "#" in line else ""], None
    row = split(line, iter(()), separator)[0]
    if len(row) == width:
        return row, None
    return row, (
        f"'{shown(line.strip())}' has {len(row)} cells between spaces, but the table has {width} columns. "
        "Fill each empty cell and quote each value that contains a space, or save the table as CSV."
    )


def _blocks(file: Iterator[str], number: int, separator: str, header: Header, path: Path) -> Iterator[Chunk]:
    """The rows from line `number` on, each as wide as the header.

    In a large file, a block with one full row on each line goes through pandas. Any other is split line by
    line, which can say what is wrong with a row.
    """
    width = len(header.names)
    named = max(i for i, cell in enumerate(header.names) if cell) + 1
    fast = path.stat().st_size > _FAST_FROM and named == width and separator not in SPACED
    while lines := list(islice(file, BLOCK_CELLS // width + 1)):
        text = "".join(lines)
        if "\0" in text:
            raise _not_text(path.name)
        cells = _regular(text, separator) if fast else None
        if cells is not None and cells.shape == (len(lines), width):
            yield Chunk(np.arange(number, number + len(lines)), cells)
            number += len(lines)
            continue
        flat: list[str] = []
        numbers = []
        unread = iter(lines)
        more = chain(unread, file, ["\n"])  # the last reveals a quote that is open at the end
        for line in unread:
            if separator in SPACED:
                row, problem = _spaced_row(line, separator, width)
                taken = [line]
            else:
                row, taken = split(line, more, separator)
                problem = _overflow(row, separator, header, named) if len(row) > named else None
            if not row or (len(taken) > 1 and _swallows_rows(taken, separator, header)):
                problem = f"a quote in '{shown(line.strip())}' is not closed in its cell. Close or delete it."
            if problem:
                raise InputError(f"{path.name}, row {number}: {problem}", "file")
            flat += row if len(row) == width else (row + [""] * width)[:width]
            numbers.append(number)
            number += len(taken)
        yield Chunk(np.array(numbers, np.int64), array(flat).reshape(-1, width))


def read_delimited(path: Path, wanted: WantedColumns) -> RawTable:
    _check_size(path)
    text = decode(path.read_bytes())
    if text is None:
        raise _not_text(path.name)
    encoding = text.encoding
    del text
    try:
        with path.open(encoding=encoding) as file:
            head = [line.lstrip("\ufeff") for line in islice(file, SEARCHED_ROWS)]
            if any("\0" in line for line in head):
                raise _not_text(path.name)
            header, separator, start = locate(head, wanted, path.name)
            check_unique(header, wanted, path.name)
            blocks = _blocks(chain(head[start:], file), start + 1, separator, header, path)
            return gather(path.name, "," if separator == ONE_COLUMN else separator, header, blocks)
    except UnicodeError:
        raise _not_text(path.name) from None
